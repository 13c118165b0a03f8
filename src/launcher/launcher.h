/* What the launcher's variables say about this process, before MPI can be asked. */
#pragma once

#include "util/env.h"

#include <stdbool.h>

/* Innermost first. */
typedef enum ru_launcher {
  RU_LAUNCHER_NONE,
  RU_LAUNCHER_USER,
  RU_LAUNCHER_TORCHRUN,
  RU_LAUNCHER_OPEN_MPI,
  RU_LAUNCHER_MVAPICH2,
  RU_LAUNCHER_MVAPICH,
  RU_LAUNCHER_HYDRA,
  RU_LAUNCHER_JSRUN,
  RU_LAUNCHER_FLUX,
  RU_LAUNCHER_PALS,
  RU_LAUNCHER_CRAY_PMI,
  RU_LAUNCHER_ALPS,
  RU_LAUNCHER_SLURM
} ru_launcher;

/* Numbers are -1 where they are unknown or cannot be trusted. */
typedef struct ru_launch {
  ru_launcher launcher;
  const char *name; /* "srun"; "" for none */
  int local_rank, local_size;
  int rank, size;
  char variable[64]; /* that gave the local rank */
  char garbled[192]; /* what is wrong with the variables, or "" */
} ru_launch;

/* user_variable, or NULL, names a variable that holds the local rank and beats the known ones. */
ru_launch ru_launch_read(ru_env env, const char *user_variable);

/* Entry `node` of a Slurm list such as "2(x3),1"; -1 if the list is too short or garbled. */
int ru_slurm_tasks_on_node(const char *list, int node);
