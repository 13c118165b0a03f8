/* Everything that runup knows between runup_init and runup_finalize. */
#pragma once

#include "check/answers.h"
#include "check/mpi_library.h"
#include "comm/comm.h"
#include "device/device.h"
#include "launcher/launcher.h"
#include "placement/affinity.h"
#include "placement/choice.h"
#include "placement/node.h"
#include "placement/request.h"
#include "report/findings.h"
#include "startup/settings.h"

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

enum { RU_MAX_DEVICES = 128 };

typedef struct ru_gpu {
  int count; /* 0 if the runtime was not started, or failed */
  ru_device devices[RU_MAX_DEVICES];
  int held;                         /* the device that the program had chosen by itself, or -1 */
  bool had_context[RU_MAX_DEVICES]; /* before runup or MPI_Init could have made one */
  char versions[64];
} ru_gpu;

typedef enum ru_planning { RU_NOT_PLANNED, RU_PLANNED_AT_MEETING, RU_PLANNED_BY_MPI } ru_planning;

typedef struct ru_binding {
  int ordinal; /* -1 without a device */
  ru_binding_method method;
  ru_planning planning;
  bool before_mpi;
  bool by_launcher; /* the local rank was the launcher's, not MPI's */
  int sharers;      /* ranks on the device, this one included */
  bool peers_hidden;
} ru_binding;

typedef struct ru_placement {
  ru_ordinals usable; /* the devices that runup would choose by itself */
  int refused;        /* a device that would not be bound, or -1 */
  ru_device_error refusal;
  int busiest; /* the most ranks that the node's plan puts on one device */
  ru_affinity affinity;
  bool cores_answered; /* a plan has dealt with the rank's wish for cores near its device */
  ru_cpus first_cpus;  /* what it had before that */
  bool layout_tried;
  ru_layout *layout; /* on one rank of the node at most */
} ru_placement;

typedef struct ru_job {
  ru_settings settings;
  bool program_requires_device_mpi; /* whatever the environment has made of that */
  pthread_t init_thread;
  ru_launch launch;
  ru_device_request request;
  ru_gpu gpu;
  ru_binding binding;
  ru_placement placement;

  ru_mpi_library mpi;
  ru_group group; /* of size 0 until MPI is up */
  runup_thread_level thread_level;
  runup_order order;
  bool mpi_adopted, mpi_started, ends_mpi, kokkos_started;
  ru_node node;

  ru_answers answers;
  unsigned capabilities; /* a bit for each runup_capability */
  ru_findings findings;
  double step_seconds[RU_STEP_COUNT];
} ru_job;

const char *ru_step_name(ru_step step);

/* The rank in the job; the launcher's word for it while MPI is not up. */
static inline int ru_job_rank(const ru_job *job) {
  if (job->group.size > 0)
    return job->group.rank;
  return job->launch.rank > 0 ? job->launch.rank : 0;
}

static inline const ru_device *ru_job_device(const ru_job *job) {
  return job->binding.ordinal >= 0 ? &job->gpu.devices[job->binding.ordinal] : NULL;
}
