/* What to change when MPI fails on host buffers. */
#include "check/remedies/remedy.h"

/* No MPI changes to a protocol for large messages below this size. */
enum { LARGE_MESSAGE = 4096 };

static const char *way_round_single_copy(const ru_evidence *seen) {
  const ru_mpi_library *mpi = &seen->mpi;
  if (ru_mpi_is_open_mpi(mpi) && !seen->ucx_selected)
    return mpi->family == RU_MPI_OPEN_MPI && mpi->major >= 5
               ? "--mca smsc ^cma"
               : "--mca btl_vader_single_copy_mechanism none";
  if (mpi->family == RU_MPI_CRAY)
    return "MPICH_SMP_SINGLE_COPY_MODE=NONE";
  if (mpi->family == RU_MPI_MVAPICH && mpi->major < 3)
    return "MV2_SMP_USE_CMA=0";
  if (mpi->family == RU_MPI_MPICH || mpi->family == RU_MPI_MVAPICH)
    return seen->ucx_loaded ? "MPIR_CVAR_CH4_CMA_ENABLE=0 and UCX_TLS=^cma"
                            : "MPIR_CVAR_CH4_CMA_ENABLE=0";
  return seen->ucx_loaded ? "UCX_TLS=^cma" : NULL;
}

static void append_for_single_copy(const ru_evidence *seen, char *text, size_t capacity) {
  const ru_confinement *limits = &seen->confinement;
  ru_append(text, capacity,
            "Smaller messages work. MPI copies large ones straight between processes");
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
  if (way_round_single_copy(seen))
    ru_append(text, capacity, "Do without that copy: %s. ", way_round_single_copy(seen));
}

static void append_for_network(const ru_evidence *seen, bool large, char *text, size_t capacity) {
  if (large && seen->confinement.little_locked_memory)
    ru_append(text, capacity,
              "The network card locks the memory of large messages, and the limit is low: set "
              "`ulimit -l unlimited`, or Docker's --ulimit memlock=-1. ");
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
  if (path == RU_PATH_ON_NODE && large)
    append_for_single_copy(evidence, text, capacity);
  if (path == RU_PATH_ON_NODE && evidence->confinement.little_shared_memory)
    ru_append(text, capacity,
              "/dev/shm has little room: give it more, as Docker's --shm-size does. ");
  if (path == RU_PATH_BETWEEN_NODES)
    append_for_network(evidence, large, text, capacity);
  ru_append(text, capacity, "Check this MPI and its network with a plain MPI program.");
}
