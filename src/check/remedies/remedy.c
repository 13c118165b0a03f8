#include "check/remedies/remedy.h"

#include "check/remedies/variable_remedies.h"

/* Each is a fact about the process or the failure. */
enum {
  NOTHING_WORKS = 1 << 0,
  PLAIN_FAILS = 1 << 1,
  ON_NODE_FAILS = 1 << 2,
  ALLOCATOR_FAILS = 1 << 3,  /* where plain memory works */
  OPERATION_FAILS = 1 << 4,  /* where point-to-point works */
  OTHER_KIND_FAILS = 1 << 5, /* managed or pool memory, where plain memory works */
  LACKS_SUPPORT = 1 << 6,    /* MPI says so, or says nothing and has failed */
  CLAIMS_YES = 1 << 7,
  POOL_MEMORY = 1 << 8,
  NO_GTL = 1 << 9,
  PEERS_HIDDEN = 1 << 10,
  KOKKOS_POOL = 1 << 11, /* the program's memory is Kokkos's, and from a pool */
  THREAD_MULTIPLE = 1 << 12,
  SLURM_BINDS_GPUS = 1 << 13,
  STAGES = 1 << 14,
  JULIA = 1 << 15,
  PYTHON = 1 << 16
};

typedef struct remedy_row {
  ru_mpi_family family;   /* RU_MPI_UNKNOWN: any */
  unsigned facts, unless; /* the row needs all of the first, and none of the second */
  /* The remedy is one of these three. A vendor may lack the first. */
  ru_advice advice;
  ru_variable_remedy_id by_variables;
  const char *text;
  const char *if_off, *unless_off, *unless_on; /* variables that it depends on, or NULL */
  bool (*holds)(const ru_evidence *);          /* any further condition, or NULL */
} remedy_row;

#define CRAY_SWITCH "MPICH_GPU_SUPPORT_ENABLED"

static bool is_not_on(const ru_evidence *seen, const char *name) {
  return ru_env_count(seen->env, name) <= 0;
}

static bool cray_switch_misspelt(const ru_evidence *seen) {
  return ru_env_value(seen->env, "MPICH_GPU_SUPPORT");
}

static bool built_but_unclaimed(const ru_evidence *seen) {
  return seen->mpi_built_for_gpu && seen->claim == RUNUP_CLAIM_NO;
}

/* A site may have switched it off in a file, which only the claim shows. */
static bool open_mpi_switch_off(const ru_evidence *seen) {
  const char *name = seen->vendor->mpi.open_mpi_switch;
  return name && (ru_is_switched_off(seen, name) ||
                  (built_but_unclaimed(seen) && !ru_env_value(seen->env, name)));
}

static bool accelerator_missing(const ru_evidence *seen) {
  return built_but_unclaimed(seen) && !open_mpi_switch_off(seen);
}

static bool open_mpi_lacks_gpu(const ru_evidence *seen) {
  return !seen->mpi_built_for_gpu && seen->claim != RUNUP_CLAIM_YES && !open_mpi_switch_off(seen);
}

static bool gpu_collectives_off(const ru_evidence *seen) {
  return ru_list_leaves_out(ru_env_value(seen->env, "OMPI_MCA_coll"), seen->vendor->mpi.component,
                            "accelerator");
}

static bool ucx_transport_off(const ru_evidence *seen) {
  return ru_may_use_ucx(seen) && ru_ucx_gpu_transport_is_off(seen);
}

static bool ucx_transport_excluded(const ru_evidence *seen) {
  return ucx_transport_off(seen) && *ru_trim(ru_ucx_transports(seen)).start == '^';
}

static bool ucx_transport_unlisted(const ru_evidence *seen) {
  return ucx_transport_off(seen) && !ucx_transport_excluded(seen);
}

static bool ucx_module_left_out(const ru_evidence *seen) {
  const char *module = seen->vendor->mpi.component;
  return ru_may_use_ucx(seen) && seen->ucx_loaded &&
         ru_list_leaves_out(ru_env_value(seen->env, "UCX_MODULES"), module, module);
}

static bool ucx_module_missing(const ru_evidence *seen) {
  return ru_may_use_ucx(seen) && seen->ucx_loaded && !seen->ucx_gpu_module_loaded &&
         !ucx_transport_off(seen) && !ucx_module_left_out(seen);
}

static bool mvapich2_gpu_off(const ru_evidence *seen) {
  return seen->mpi.major < 3 && is_not_on(seen, seen->vendor->mpi.mvapich2_switch);
}

static bool mvapich_gpu_off(const ru_evidence *seen) {
  return seen->mpi.major >= 3 && is_not_on(seen, "MVP_ENABLE_GPU");
}

static bool uses_efa(const ru_evidence *seen) {
  const char *providers = ru_env_value(seen->env, "FI_PROVIDER");
  return providers && *ru_trim(providers).start != '^' &&
         !ru_list_leaves_out(providers, "efa", "efa");
}

static const remedy_row rows[] = {
    {RU_MPI_CRAY, PLAIN_FAILS | NO_GTL, .text = "The GPU transport library is not linked."},
    {RU_MPI_CRAY, PLAIN_FAILS | NO_GTL, .advice = RU_ADVICE_LINK_GTL},
    {RU_MPI_CRAY, PLAIN_FAILS, .unless_off = CRAY_SWITCH, .unless_on = CRAY_SWITCH,
     .by_variables = RU_SET_CRAY_SWITCH},
    {RU_MPI_CRAY, PLAIN_FAILS, .unless_off = CRAY_SWITCH, .unless_on = CRAY_SWITCH,
     .holds = cray_switch_misspelt, .text = "MPICH_GPU_SUPPORT is not its name."},
    {RU_MPI_CRAY, PLAIN_FAILS, .if_off = CRAY_SWITCH, .by_variables = RU_RESET_CRAY_SWITCH},
    {RU_MPI_OPEN_MPI, NOTHING_WORKS, .holds = open_mpi_switch_off,
     .advice = RU_ADVICE_SWITCH_ON_OPEN_MPI},
    {RU_MPI_OPEN_MPI, NOTHING_WORKS, .holds = accelerator_missing,
     .text = "Open MPI was built for this GPU, but has not selected its accelerator component: "
             "--mca mca_base_component_show_load_errors 1 says why it cannot be loaded."},
    {RU_MPI_OPEN_MPI, NOTHING_WORKS, .holds = open_mpi_lacks_gpu,
     .advice = RU_ADVICE_BUILD_OPEN_MPI},
    {RU_MPI_OPEN_MPI, OPERATION_FAILS, .holds = gpu_collectives_off,
     .advice = RU_ADVICE_OPEN_MPI_COLLECTIVES},
    {RU_MPI_UNKNOWN, PLAIN_FAILS, .holds = ucx_transport_unlisted,
     .advice = RU_ADVICE_UCX_TRANSPORTS},
    {RU_MPI_UNKNOWN, PLAIN_FAILS, .holds = ucx_transport_excluded,
     .by_variables = RU_ADMIT_UCX_TRANSPORTS},
    {RU_MPI_UNKNOWN, PLAIN_FAILS | CLAIMS_YES, .holds = ucx_module_left_out,
     .by_variables = RU_ADMIT_UCX_MODULE},
    {RU_MPI_UNKNOWN, NOTHING_WORKS | CLAIMS_YES, .holds = ucx_module_missing,
     .by_variables = RU_AVOID_UCX},
    {RU_MPI_MPICH, PLAIN_FAILS, .if_off = "MPIR_CVAR_ENABLE_GPU",
     .by_variables = RU_SWITCH_ON_MPICH},
    {RU_MPI_MPICH, NOTHING_WORKS | LACKS_SUPPORT, .unless_off = "MPIR_CVAR_ENABLE_GPU",
     .advice = RU_ADVICE_BUILD_MPICH},
    {RU_MPI_MVAPICH, NOTHING_WORKS, .holds = mvapich2_gpu_off,
     .advice = RU_ADVICE_SWITCH_ON_MVAPICH2},
    {RU_MPI_MVAPICH, NOTHING_WORKS, .holds = mvapich_gpu_off, .by_variables = RU_SWITCH_ON_MVAPICH},
    {RU_MPI_INTEL, NOTHING_WORKS, .unless_on = "I_MPI_OFFLOAD",
     .advice = RU_ADVICE_SWITCH_ON_INTEL_MPI},
    {RU_MPI_PARASTATION, NOTHING_WORKS, .unless = CLAIMS_YES,
     .advice = RU_ADVICE_SWITCH_ON_PARASTATION},
    {RU_MPI_SPECTRUM, NOTHING_WORKS, .text = "Start the job with jsrun --smpiargs=-gpu."},
    {RU_MPI_UNKNOWN, ON_NODE_FAILS | PEERS_HIDDEN | SLURM_BINDS_GPUS,
     .text = "The likely cause is Slurm's per-task GPU isolation, which breaks IPC: use "
             "--gpus-per-node with --gpu-bind=none, or add --gres-flags=allow-task-sharing (Slurm "
             "23.11 and later)."},
    {RU_MPI_UNKNOWN, ON_NODE_FAILS | PEERS_HIDDEN, .unless = SLURM_BINDS_GPUS,
     .text = "The likely cause is isolation: the ranks cannot see each other's GPUs, which IPC "
             "needs. Show every rank all of the node's GPUs, and let runup choose."},
    {RU_MPI_CRAY, ON_NODE_FAILS | CLAIMS_YES, .unless_off = "MPICH_GPU_IPC_ENABLED",
     .by_variables = RU_AVOID_CRAY_IPC},
    {RU_MPI_UNKNOWN, ON_NODE_FAILS, .unless = NOTHING_WORKS,
     .unless_off = "FI_EFA_ENABLE_SHM_TRANSFER", .holds = uses_efa,
     .by_variables = RU_AVOID_EFA_SHARED_MEMORY},
    {RU_MPI_UNKNOWN, ALLOCATOR_FAILS | KOKKOS_POOL, .advice = RU_ADVICE_KOKKOS_POOL},
    {RU_MPI_UNKNOWN, ALLOCATOR_FAILS, .unless = KOKKOS_POOL, .advice = RU_ADVICE_USE_PLAIN_MEMORY},
    {RU_MPI_UNKNOWN, OTHER_KIND_FAILS, .unless = STAGES,
     .text =
         "Give MPI plain device memory, which works, in place of the kind of memory that fails."},
    {RU_MPI_UNKNOWN, OTHER_KIND_FAILS | POOL_MEMORY, .unless = JULIA | PYTHON,
     .advice = RU_ADVICE_POOL_MEMORY},
    {RU_MPI_UNKNOWN, OTHER_KIND_FAILS | POOL_MEMORY | JULIA, .advice = RU_ADVICE_JULIA_POOL},
    {RU_MPI_UNKNOWN, OTHER_KIND_FAILS | POOL_MEMORY | PYTHON, .advice = RU_ADVICE_PYTHON_POOL},
    {RU_MPI_UNKNOWN, ALLOCATOR_FAILS | PYTHON, .advice = RU_ADVICE_PYTHON_POOL},
    {RU_MPI_UNKNOWN, OPERATION_FAILS, .unless = STAGES,
     .text = "Point-to-point works: give this operation host buffers."},
    {RU_MPI_UNKNOWN, PLAIN_FAILS | CLAIMS_YES | THREAD_MULTIPLE,
     .text = "MPI_THREAD_MULTIPLE can rule out the transport that has GPU support: ask for a lower "
             "thread level."},
};

static unsigned facts_of(const ru_evidence *seen, const ru_failure *failure) {
  bool p2p = ru_is_p2p(failure->path);
  bool plain_fails = p2p && !failure->plain_works;
  /* An MPI that takes the buffer for host memory never got as far as IPC. */
  bool ipc_suspect = failure->path == RU_PATH_ON_NODE && failure->cause != RU_CAUSE_CPU_TOUCH;
  bool lacks_support = seen->claim == RUNUP_CLAIM_NO ||
                       (seen->claim == RUNUP_CLAIM_NONE && failure->cause == RU_CAUSE_CPU_TOUCH);
  unsigned kind_fails =
      failure->memory == RUNUP_MEMORY_PROGRAM ? ALLOCATOR_FAILS : OTHER_KIND_FAILS;
  return (plain_fails && !failure->some_works ? NOTHING_WORKS : 0) |
         (plain_fails ? PLAIN_FAILS : 0) | (plain_fails && ipc_suspect ? ON_NODE_FAILS : 0) |
         (p2p && failure->plain_works ? kind_fails : 0) |
         (!p2p && failure->plain_works ? OPERATION_FAILS : 0) |
         (lacks_support ? LACKS_SUPPORT : 0) | (seen->claim == RUNUP_CLAIM_YES ? CLAIMS_YES : 0) |
         (failure->memory == RUNUP_MEMORY_POOL ? POOL_MEMORY : 0) | (seen->gtl ? 0 : NO_GTL) |
         (seen->peers_hidden ? PEERS_HIDDEN : 0) | (seen->kokkos_uses_pool ? KOKKOS_POOL : 0) |
         (seen->thread_level == RUNUP_THREAD_MULTIPLE ? THREAD_MULTIPLE : 0) |
         (ru_slurm_binds_gpus(seen) ? SLURM_BINDS_GPUS : 0) | (seen->stages ? STAGES : 0) |
         (seen->is_julia ? JULIA : 0) | (seen->is_python ? PYTHON : 0);
}

static bool applies(const remedy_row *row, const ru_evidence *seen, unsigned facts) {
  return (row->family == RU_MPI_UNKNOWN || row->family == seen->mpi.family) &&
         (row->facts & facts) == row->facts && !(row->unless & facts) &&
         (!row->if_off || ru_is_switched_off(seen, row->if_off)) &&
         !ru_is_switched_off(seen, row->unless_off) && is_not_on(seen, row->unless_on) &&
         (!row->holds || row->holds(seen));
}

ru_remedy_set ru_append_remedies(const ru_evidence *evidence, const ru_failure *failure, char *text,
                                 size_t capacity) {
  unsigned facts = facts_of(evidence, failure);
  const ru_vendor *vendor = evidence->vendor;
  /* This remedy is made from two vendors' names, so it cannot be a row of the table. */
  if (evidence->mpi.family == RU_MPI_CRAY && (facts & PLAIN_FAILS) && evidence->gtl &&
      evidence->gtl != vendor && vendor->mpi.gtl)
    ru_append(text, capacity, "%s%s's GPU transport library is linked: use -l%s in its place.",
              text[0] ? " " : "", evidence->gtl->name, vendor->mpi.gtl);
  ru_remedy_set by_variables = 0;
  for (const remedy_row *row = rows; row < rows + RU_COUNT(rows); row++) {
    int bit = row->by_variables ? RU_ADVICE_COUNT + (int)row->by_variables : (int)row->advice;
    ru_variable_remedy remedy =
        row->text ? (ru_variable_remedy){row->text, NULL} : ru_remedy_at(bit, vendor);
    if (!remedy.text || !applies(row, evidence, facts))
      continue;
    ru_append(text, capacity, "%s%s", text[0] ? " " : "", remedy.text);
    by_variables |= (ru_remedy_set)(remedy.variables != NULL) << bit;
  }
  return by_variables;
}
