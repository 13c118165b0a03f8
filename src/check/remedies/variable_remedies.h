/* The remedies that are a matter of variables, and name no vendor; a vendor has its own. The check
 * prints the text, and `runup triage` tries the variables.
 *
 * The variables are words with a blank between them. NAME=value sets one, and NAME alone unsets it.
 * NAME+=a,b makes a list include these items; a list that starts with ^ then no longer names them.
 */
#pragma once

#include "findings/event.h"
#include "vendor/vendor.h"

typedef enum ru_variable_remedy_id {
  RU_NO_VARIABLES,
  RU_SET_CRAY_SWITCH,
  RU_RESET_CRAY_SWITCH,
  RU_AVOID_CRAY_IPC,
  RU_ADMIT_UCX_TRANSPORTS,
  RU_ADMIT_UCX_MODULE,
  RU_AVOID_UCX,
  RU_SWITCH_ON_MPICH,
  RU_SWITCH_ON_MVAPICH,
  RU_AVOID_EFA_SHARED_MEMORY,
  RU_AVOID_SMSC_COPY,
  RU_AVOID_VADER_COPY,
  RU_AVOID_CRAY_COPY,
  RU_AVOID_MVAPICH2_COPY,
  RU_AVOID_MPICH_COPY,
  RU_AVOID_UCX_COPY,
  RU_AVOID_UCX_PROC_LINK,
  RU_MOVE_OPEN_MPI_SEGMENTS,
  RU_MOVE_UCX_SEGMENTS,
  RU_START_MPI_FIRST,
  RU_VARIABLE_REMEDY_COUNT
} ru_variable_remedy_id;

/* An ru_remedy_set has a bit for each of the vendor's advice, and then for each of these. */
enum { RU_REMEDY_COUNT = RU_ADVICE_COUNT + RU_VARIABLE_REMEDY_COUNT };
_Static_assert(RU_REMEDY_COUNT < 64, "an ru_remedy_set must fit a signed 64-bit number");

typedef struct ru_variable_remedy {
  const char *text, *variables;
} ru_variable_remedy;

static inline ru_variable_remedy ru_remedy_at(int bit, const ru_vendor *vendor) {
  if (bit < RU_ADVICE_COUNT)
    return (ru_variable_remedy){vendor->advice[bit], vendor->variables[bit]};
  const ru_variable_remedy remedies[RU_VARIABLE_REMEDY_COUNT] = {
      [RU_SET_CRAY_SWITCH] = {"Set MPICH_GPU_SUPPORT_ENABLED=1.", "MPICH_GPU_SUPPORT_ENABLED=1"},
      [RU_RESET_CRAY_SWITCH] =
          {"MPICH_GPU_SUPPORT_ENABLED is 0: set it to 1 to use device buffers.",
           "MPICH_GPU_SUPPORT_ENABLED=1"},
      [RU_AVOID_CRAY_IPC] = {"MPICH_GPU_IPC_ENABLED=0 avoids IPC, at a cost in speed.",
                             "MPICH_GPU_IPC_ENABLED=0"},
      [RU_ADMIT_UCX_TRANSPORTS] = {"UCX_TLS starts with ^, so it excludes what it lists: remove "
                                   "this GPU's transports from it, or unset UCX_TLS.",
                                   vendor->variables[RU_ADVICE_UCX_TRANSPORTS]},
      [RU_ADMIT_UCX_MODULE] = {"UCX_MODULES leaves out UCX's module for this GPU: unset it.",
                               "UCX_MODULES"},
      [RU_AVOID_UCX] = {"UCX has not loaded its module for this GPU: use a UCX that was built with "
                        "it (see ucx_info -d), or under Open MPI go round UCX with --mca pml ob1.",
                        "OMPI_MCA_pml=ob1"},
      [RU_SWITCH_ON_MPICH] = {"MPIR_CVAR_ENABLE_GPU is 0: set it to 1.", "MPIR_CVAR_ENABLE_GPU=1"},
      [RU_SWITCH_ON_MVAPICH] = {"Set MVP_ENABLE_GPU=1.", "MVP_ENABLE_GPU=1"},
      [RU_AVOID_EFA_SHARED_MEMORY] = {"FI_EFA_ENABLE_SHM_TRANSFER=0 keeps EFA from using shared "
                                      "memory within a node, at a cost in speed.",
                                      "FI_EFA_ENABLE_SHM_TRANSFER=0"},
      [RU_AVOID_SMSC_COPY] = {"--mca smsc ^cma does without that.", "OMPI_MCA_smsc=^cma"},
      [RU_AVOID_VADER_COPY] = {"--mca btl_vader_single_copy_mechanism none does without that.",
                               "OMPI_MCA_btl_vader_single_copy_mechanism=none"},
      [RU_AVOID_CRAY_COPY] = {"MPICH_SMP_SINGLE_COPY_MODE=NONE does without that.",
                              "MPICH_SMP_SINGLE_COPY_MODE=NONE"},
      [RU_AVOID_MVAPICH2_COPY] = {"MV2_SMP_USE_CMA=0 does without that.", "MV2_SMP_USE_CMA=0"},
      [RU_AVOID_MPICH_COPY] = {"MPIR_CVAR_CH4_CMA_ENABLE=0 does without that.",
                               "MPIR_CVAR_CH4_CMA_ENABLE=0"},
      [RU_AVOID_UCX_COPY] = {"UCX needs UCX_TLS=^cma to do without it.", "UCX_TLS=^cma"},
      [RU_AVOID_UCX_PROC_LINK] = {"UCX_POSIX_USE_PROC_LINK=n keeps UCX out of the others' /proc.",
                                  "UCX_POSIX_USE_PROC_LINK=n"},
      [RU_MOVE_OPEN_MPI_SEGMENTS] = {"Or use --mca btl_vader_backing_directory /tmp.",
                                     "OMPI_MCA_btl_vader_backing_directory=/tmp"},
      [RU_MOVE_UCX_SEGMENTS] = {"Or set UCX_POSIX_DIR=/tmp.", "UCX_POSIX_DIR=/tmp"},
      [RU_START_MPI_FIRST] = {"If it does, set RUNUP_ORDER=mpi-first.", "RUNUP_ORDER=mpi-first"}};
  return remedies[bit - RU_ADVICE_COUNT];
}
