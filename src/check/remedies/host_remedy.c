/* What to change when MPI fails on host buffers, or dies as it starts. */
#include "check/remedies/remedy.h"

#include "check/remedies/variable_remedies.h"
#include "findings/findings.h"

/* No MPI changes to a protocol for large messages below this size. */
enum { LARGE_MESSAGE = 4096 };

#define ENLARGE_SHARED_MEMORY                                                                      \
  "/dev/shm has little room: give it more, as Docker's --shm-size does. "
#define RAISE_LOCKED_MEMORY "set `ulimit -l unlimited`, or Docker's --ulimit memlock=-1. "

static ru_remedy_set offer(const ru_evidence *seen, ru_variable_remedy_id id, char *text,
                           size_t capacity) {
  int bit = RU_ADVICE_COUNT + (int)id;
  ru_append(text, capacity, "%s ", ru_remedy_at(bit, seen->vendor).text);
  return (ru_remedy_set)1 << bit;
}

static ru_variable_remedy_id own_way_round_single_copy(const ru_evidence *seen) {
  const ru_mpi_library *mpi = &seen->mpi;
  if (ru_mpi_is_open_mpi(mpi) && !seen->ucx_selected)
    return mpi->family == RU_MPI_OPEN_MPI && mpi->major >= 5 ? RU_AVOID_SMSC_COPY
                                                             : RU_AVOID_VADER_COPY;
  if (mpi->family == RU_MPI_CRAY)
    return RU_AVOID_CRAY_COPY;
  if (mpi->family == RU_MPI_MVAPICH && mpi->major < 3)
    return RU_AVOID_MVAPICH2_COPY;
  return mpi->family == RU_MPI_MPICH || mpi->family == RU_MPI_MVAPICH ? RU_AVOID_MPICH_COPY
                                                                      : RU_NO_VARIABLES;
}

static ru_remedy_set append_for_single_copy(const ru_evidence *seen, bool uses_ucx, char *text,
                                            size_t capacity) {
  const ru_confinement *limits = &seen->confinement;
  ru_append(text, capacity, "MPI copies large messages straight between processes");
  if (limits->filters_system_calls)
    ru_append(
        text, capacity,
        ", with process_vm_readv, which this process's seccomp filter may forbid: Docker allows "
        "it with --cap-add=SYS_PTRACE");
  else if (limits->has_user_namespace)
    ru_append(text, capacity,
              ", which fails if each has its own user namespace: with Apptainer's --sharens they "
              "share one");
  else if (limits->ptrace_restricted)
    ru_append(text, capacity, ", which kernel.yama.ptrace_scope restricts here");
  ru_append(text, capacity, ". ");
  ru_variable_remedy_id own = own_way_round_single_copy(seen);
  ru_remedy_set offered = own ? offer(seen, own, text, capacity) : 0;
  return offered | (uses_ucx ? offer(seen, RU_AVOID_UCX_COPY, text, capacity) : 0);
}

static void append_for_network(const ru_evidence *seen, bool large, char *text, size_t capacity) {
  if (large && seen->confinement.little_locked_memory)
    ru_append(text, capacity,
              "The network card locks the memory of large messages, and the limit is "
              "low: " RAISE_LOCKED_MEMORY);
  else if (large)
    ru_append(text, capacity, "Smaller messages work: compare the MTU of the nodes and switches. ");
  if (seen->confinement.has_container_bridge)
    ru_append(text, capacity, "Keep MPI off the interface docker0: name the right one in %s. ",
              ru_mpi_is_open_mpi(&seen->mpi) && !seen->ucx_selected
                  ? "--mca btl_tcp_if_include"
                  : "UCX_NET_DEVICES or FI_TCP_IFACE");
}

void ru_append_host_remedies(const ru_evidence *evidence, int path, size_t bytes, char *text,
                             size_t capacity) {
  bool large = bytes >= LARGE_MESSAGE;
  bool uses_ucx =
      ru_mpi_is_open_mpi(&evidence->mpi) ? evidence->ucx_selected : evidence->ucx_loaded;
  if (path == RU_PATH_ON_NODE && large) {
    ru_append(text, capacity, "Smaller messages work. ");
    append_for_single_copy(evidence, uses_ucx, text, capacity);
  }
  if (path == RU_PATH_ON_NODE && evidence->confinement.little_shared_memory)
    ru_append(text, capacity, ENLARGE_SHARED_MEMORY);
  if (path == RU_PATH_BETWEEN_NODES)
    append_for_network(evidence, large, text, capacity);
  ru_append(text, capacity, "Check this MPI and its network with a plain MPI program.");
}

ru_remedy_set ru_append_start_remedies(const ru_evidence *evidence, bool gpu_is_first, char *text,
                                       size_t capacity) {
  const ru_confinement *limits = &evidence->confinement;
  bool is_open_mpi = ru_mpi_is_open_mpi(&evidence->mpi);
  bool uses_ucx = ru_may_use_ucx(evidence);
  ru_remedy_set offered = 0;
  if (limits->little_address_space)
    ru_append(text, capacity, "The address space is limited: set `ulimit -v unlimited`. ");
  if (limits->few_files)
    ru_append(text, capacity, "The process may open few files: raise `ulimit -n`. ");
  if (limits->little_locked_memory)
    ru_append(text, capacity, "The network card may lock little memory: " RAISE_LOCKED_MEMORY);
  if (limits->little_shared_memory) {
    ru_append(text, capacity, ENLARGE_SHARED_MEMORY);
    offered |= is_open_mpi ? offer(evidence, RU_MOVE_OPEN_MPI_SEGMENTS, text, capacity) : 0;
    offered |= uses_ucx ? offer(evidence, RU_MOVE_UCX_SEGMENTS, text, capacity) : 0;
  }
  /* Yama is left out, since many healthy machines have it, and MPI libraries allow for it. */
  if (limits->filters_system_calls || limits->has_user_namespace)
    offered |= append_for_single_copy(evidence, uses_ucx, text, capacity);
  if (limits->has_user_namespace && uses_ucx)
    offered |= offer(evidence, RU_AVOID_UCX_PROC_LINK, text, capacity);
  ru_append(text, capacity, RU_MPI_FAILED_REMEDY " ");
  return offered | (gpu_is_first ? offer(evidence, RU_START_MPI_FIRST, text, capacity) : 0);
}
