/* The settings and masks that keep MPI from copying straight between the GPUs of a node. */
#include "check/remedies/remedy.h"

#define MPICH_THRESHOLD "MPIR_CVAR_CH4_IPC_GPU_P2P_THRESHOLD"

/* The variable that turns them off in this job, or NULL. */
static const char *switch_that_is_off(const ru_evidence *seen) {
  const char *name = NULL;
  ru_mpi_family family = seen->mpi.family;
  if (family == RU_MPI_CRAY) {
    name = "MPICH_GPU_IPC_ENABLED";
  } else if (family == RU_MPI_INTEL) {
    name = "I_MPI_OFFLOAD_IPC";
  } else if (family == RU_MPI_MVAPICH && seen->mpi.major < 3) {
    name = seen->vendor->mpi.mvapich2_peer_switch;
  } else if (seen->ob1_selected) {
    name = seen->vendor->mpi.btl_peer_switch;
  } else if (family == RU_MPI_MPICH || family == RU_MPI_MVAPICH) {
    /* These have no switch, so users set a size that no message has. */
    bool is_out_of_reach = ru_span_is(ru_trim(ru_env_get(seen->env, MPICH_THRESHOLD)), "-1") ||
                           ru_env_count(seen->env, MPICH_THRESHOLD) >= 1 << 30;
    return is_out_of_reach ? MPICH_THRESHOLD : NULL;
  }
  return ru_is_switched_off(seen, name) ? name : NULL;
}

/* Only a build for the GPU has that component. From version 6 on, another one can do its work. */
static bool btl_is_left_out(const ru_evidence *seen) {
  const char *btl = seen->vendor->mpi.btl;
  return btl && seen->ob1_selected && seen->mpi_built_for_gpu &&
         !ru_env_value(seen->env, "OMPI_MCA_smsc_accelerator_priority") &&
         ru_list_leaves_out(ru_env_value(seen->env, "OMPI_MCA_btl"), btl, btl);
}

static void add_list(const char *name, const char *list, const char *item, ru_text *cause,
                     ru_text *remedy) {
  RU_APPEND(cause->text, " %s is %.*s, which leaves out %s.", name, RU_QUOTE(ru_trim(list)), item);
  RU_APPEND(remedy->text, *ru_trim(list).start == '^' ? " Remove %s from %s." : " Add %s to %s.",
            item, name);
}

bool ru_find_peer_copies_off(const ru_evidence *evidence, ru_text *cause, ru_text *remedy) {
  const ru_vendor_mpi *names = &evidence->vendor->mpi;
  const char *transports = ru_ucx_transports(evidence);
  const char *variable = switch_that_is_off(evidence);
  *cause = *remedy = (ru_text){""};
  if (evidence->ucx_selected && names->ucx_peer_transport &&
      ru_list_leaves_out(transports, names->ucx_peer_transport, names->component))
    add_list("UCX_TLS", transports, names->ucx_peer_transport, cause, remedy);
  if (btl_is_left_out(evidence))
    add_list("--mca btl", ru_env_value(evidence->env, "OMPI_MCA_btl"), names->btl, cause, remedy);
  if (variable) {
    RU_APPEND(cause->text, " %s is %.*s.", variable,
              RU_QUOTE(ru_trim(ru_env_get(evidence->env, variable))));
    RU_APPEND(remedy->text, " Unset %s, unless it avoids a fault.", variable);
  }
  if (evidence->peers_hidden && ru_slurm_binds_gpus(evidence)) {
    RU_APPEND(cause->text, " Slurm hides the other ranks' GPUs.");
    RU_APPEND(remedy->text, " Use --gpus-per-node with --gpu-bind=none.");
  } else if (evidence->peers_hidden && !evidence->ucx_selected) { /* UCX reaches past a mere mask */
    RU_APPEND(cause->text, " The ranks cannot see each other's GPUs.");
    RU_APPEND(remedy->text,
              " Show every rank all of the node's GPUs; `runup exec` needs --keep-peers.");
  }
  return cause->text[0];
}
