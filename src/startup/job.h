/* The job, and the sequence that starts and ends it. Only this folder and api/ may include this. */
#pragma once

#include "check/check.h"
#include "network/network.h"
#include "placement/placement.h"
#include "report/record.h"

#include <pthread.h>

typedef enum ru_step {
  RU_STEP_SETTINGS,
  RU_STEP_GPU,
  RU_STEP_BIND,
  RU_STEP_MPI,
  RU_STEP_AUDIT,
  RU_STEP_KOKKOS,
  RU_STEP_CHECK,
  RU_STEP_COUNT
} ru_step;

typedef struct ru_job {
  ru_settings settings;
  pthread_t init_thread;
  ru_launch launch;
  uint64_t sibling_key;
  ru_device_request request;
  ru_devices devices;
  ru_placement placement;

  ru_mpi_library mpi;
  ru_comm comm; /* of size 0 until MPI is up */
  ru_comm_errors comm_errors;
  int world_size;
  ru_node node;
  /* If only some ranks have a GPU, those ranks and their nodes; else empty. */
  bool has_host_ranks;
  ru_comm gpu_ranks;
  ru_node gpu_node;
  runup_thread_level thread_level;
  runup_order order;
  bool mpi_adopted, mpi_started, was_spawned, is_hooked, kokkos_started;
  bool starts_program;     /* it only chooses, as runup_choose does */
  bool stages;             /* the process has the staging library */
  unsigned offloads_bound; /* a bit for each of ru_offloads that was given the rank's device */
  int offload_number;      /* by which they know it */
  const runup_allocator *offload_allocator; /* of the first of those */

  ru_check_results results;
  unsigned capabilities; /* a bit for each runup_capability */
  ru_findings findings;
  ru_network network;    /* empty until someone asks for it */
  ru_rank_list gathered; /* the same */
  ru_step step;          /* the latest */
  double step_began;     /* 0 once it has ended */
  double step_seconds[RU_STEP_COUNT];
} ru_job;

typedef struct ru_init_call {
  int *argc;
  char ***argv;
  const runup_options *options;
  const int *parent; /* the caller's communicator, or NULL for the world */
  /* For the hook: makes the program's own call of MPI_Init. The program then ends MPI too. */
  bool (*start_mpi)(void *context);
  void *context;
} ru_init_call;

extern const char *const ru_step_names[];

/* If all ranks set this before their init, MPI_Finalize waits for them all. */
extern bool ru_wants_final_barrier;

/* The rank in the job, or the launcher's number for it while MPI is not up. */
static inline int ru_job_rank(const ru_job *job) {
  if (job->comm.size > 0)
    return job->comm.rank;
  return job->launch.rank > 0 ? job->launch.rank : 0;
}

ru_check_input ru_job_check_input(ru_job *job);

/* Call this before ru_sequence_start or ru_sequence_choose. */
void ru_job_reset(ru_job *job);

/* Between these two, a step of the calling thread that outlasts RUNUP_TIMEOUT prints start-slow,
 * and a transfer of the check that does so ends the job. */
void ru_watch_begin(const ru_job *job);
void ru_watch_end(void);

/* Each leaves its outcome in the job's agreed findings. */
void ru_sequence_start(ru_job *job, const ru_init_call *call);
void ru_sequence_choose(ru_job *job, const ru_init_call *call);
void ru_sequence_check(ru_job *job, const ru_check_request *request);
void ru_sequence_check_mixed_pairs(ru_job *job);
void ru_sequence_compare_speeds(ru_job *job, runup_speed *earlier, runup_speed *now);

void ru_sequence_end(ru_job *job);

/* OpenACC and OpenMP keep a device for each thread. */
void ru_bind_offloads_in_thread(const ru_job *job, int ordinal);
