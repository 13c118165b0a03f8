/* What the launcher's variables say about this process, before MPI can be asked. */
#pragma once

#include "base/env.h"

#include <stdbool.h>
#include <stdint.h>

/* Numbers are -1 where they are unknown or cannot be trusted. */
typedef struct ru_launch {
  const struct ru_launcher *launcher; /* the row that names its job, or NULL */
  const char *name;                   /* "srun"; "" for none */
  bool is_srun;
  bool belongs_to_an_mpi; /* it comes with one MPI library, and is not Cray's */
  bool is_interactive; /* started by hand in a shell of the launcher, whose other ranks are gone */
  int local_rank, local_size;
  int rank, size;
  int gpus_per_rank; /* that the launcher gave it; 0 if it does not say */
  char variable[64]; /* that gave the local rank */
  char garbled[192]; /* what is wrong with the variables, or "" */
} ru_launch;

/* user_variable, or NULL, names a variable that holds the local rank and beats the known ones. */
ru_launch ru_launch_read(ru_env env, const char *user_variable);

/* Where the variables lack the local size and the launcher can be asked for it, this does so. It
 * uses MPI's connection to the launcher, so MPI must not have started. */
void ru_launch_ask_for_local_size(ru_env env, ru_launch *launch);

/* Whether the launcher's process on this node is known to be in our network namespace. */
bool ru_launcher_shares_network(ru_env env);

/* Whether no launcher, known or unknown, seems to have started other ranks beside this process. */
bool ru_launch_is_lone(ru_env env, const ru_launch *launch);

/* A number that this job's ranks on this host share with no other process, for their meeting. 0 if
 * the launcher gives no id for the job, or no local rank and size: the ranks cannot meet then. */
uint64_t ru_meeting_key(ru_env env, const ru_launch *launch, const char *host);

/* This process's meeting key, or failing that one that it shares with its parent's other children.
 * It is good enough to let one rank print for its node. */
uint64_t ru_sibling_key(const ru_launch *launch);

/* Entry `node` of a Slurm list such as "2(x3),1"; -1 if the list is too short or garbled. */
int ru_slurm_tasks_on_node(const char *list, int node);
