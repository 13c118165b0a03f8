#include "placement/bind.h"

#include "placement/offers.h"
#include "placement/planning.h"
#include "runtime/kokkos.h"
#include "startup/gpu.h"
#include "topology/topology.h"
#include "util/agree.h"

#include <string.h>

static const ru_choice no_choice = {RU_UNBOUND, -1};

static bool wants_device(const ru_job *job) {
  return job->gpu.count > 0 && job->binding.ordinal < 0 && !ru_raised_error(&job->findings) &&
         job->placement.refused < 0;
}

static bool is_possible(ru_job *job, ru_choice choice) {
  const char *source =
      choice.method == RU_BY_MAP ? job->request.map_source : "KOKKOS_VISIBLE_DEVICES";
  if (choice.ordinal >= job->gpu.count) {
    char remedy[RU_SENTENCES_SIZE] = "Ordinals count from 0, among the devices that the rank sees.";
    ru_append_masks(remedy, sizeof remedy);
    ru_raise(&job->findings, RU_BAD_DEVICE_MAP, RUNUP_SEVERITY_ERROR, remedy,
             "Device %d is named by %s, but the rank sees only %d.", choice.ordinal, source,
             job->gpu.count);
    return false;
  }
  if (ru_kokkos_id_of(&job->request, choice.ordinal) < 0) {
    ru_raise(&job->findings, RU_BAD_DEVICE_MAP, RUNUP_SEVERITY_ERROR,
             "Add the device to KOKKOS_VISIBLE_DEVICES, or unset that.",
             "Device %d was asked for, but KOKKOS_VISIBLE_DEVICES leaves it out.", choice.ordinal);
    return false;
  }
  return true;
}

static void warn_if_map_is_ignored(ru_job *job, ru_choice_facts facts, int ordinal) {
  facts.kokkos_device = -1;
  ru_choice wish = ru_choose_device(&facts);
  if (wish.method == RU_BY_MAP && wish.ordinal != ordinal)
    ru_raise(&job->findings, RU_MAP_IGNORED, RUNUP_SEVERITY_WARNING,
             "Call runup_init before Kokkos::initialize.",
             "Device %d is named by %s, but Kokkos is running on device %d, where the rank stays.",
             wish.ordinal, job->request.map_source, ordinal);
}

static ru_choice choose_alone(ru_job *job, int local_rank, int held) {
  if (!wants_device(job))
    return (ru_choice){RU_UNBOUND, job->binding.ordinal};
  ru_choice_facts facts = {.request = &job->request,
                           .usable = &job->placement.usable,
                           .kokkos_device = ru_kokkos_device(),
                           .held = held,
                           .local_rank = local_rank};
  ru_choice choice = ru_choose_device(&facts);
  if (choice.method == RU_UNBOUND || !is_possible(job, choice))
    return no_choice;
  warn_if_map_is_ignored(job, facts, choice.ordinal);
  return choice;
}

/* The audit explains a refusal, once it knows what the other ranks wanted. */
static void bind_to(ru_job *job, ru_choice choice) {
  if (choice.method == RU_UNBOUND)
    return;
  if (!ru_device_bind(choice.ordinal, &job->placement.refusal)) {
    job->placement.refused = choice.ordinal;
    return;
  }
  job->binding.ordinal = choice.ordinal;
  job->binding.method = choice.method;
  if (job->gpu.held >= 0 && job->gpu.held != choice.ordinal)
    ru_raise(&job->findings, RU_DEVICE_MOVED, RUNUP_SEVERITY_NOTE,
             "Call runup_init before MPI_Init and any GPU call, or name that device in a map.",
             "The rank was on device %d when runup_init began, and is now bound to device %d. What "
             "it allocated earlier stays behind.",
             job->gpu.held, choice.ordinal);
}

ru_choice ru_choose_before_mpi(ru_job *job) {
  job->binding.by_launcher = job->launch.local_rank >= 0;
  job->placement.affinity = ru_affinity_read();
  if (ru_backend.vendor == RU_VENDOR_NONE)
    return no_choice;
  return ru_plan_at_meeting(job, choose_alone(job, job->launch.local_rank, job->gpu.held));
}

void ru_bind_before_mpi(ru_job *job) {
  bind_to(job, ru_choose_before_mpi(job));
  job->binding.before_mpi = job->binding.ordinal >= 0;
}

void ru_restore_device(ru_job *job) {
  int ordinal = job->binding.ordinal;
  ru_device_error error = {0};
  if (ordinal >= 0 && ru_device_current() != ordinal && !ru_device_bind(ordinal, &error))
    ru_gpu_raise(job, RU_DEVICE_UNAVAILABLE, "The rank's device cannot be used", &error, NULL);
}

static int threads_asked_for(void) {
  const char *counts = ru_env_value(ru_environ(), "KOKKOS_NUM_THREADS");
  if (!counts)
    counts = ru_env_value(ru_environ(), "OMP_NUM_THREADS");
  ru_span outermost;
  int threads = 0;
  bool given = ru_next_item(&counts, &outermost) && ru_parse_count(outermost, &threads);
  return given && threads > 0 ? threads : 1;
}

static void share_seat(ru_job *job) {
  const ru_device *device = ru_job_device(job);
  const ru_placement *placement = &job->placement;
  int wanted = device ? job->binding.ordinal : placement->refused;
  ru_seat seat;
  memset(&seat, 0, sizeof seat);
  seat.rank = job->group.rank;
  seat.launcher_local_rank = job->launch.local_rank;
  seat.held = job->gpu.held;
  seat.ordinal = job->binding.ordinal;
  seat.put_by_program = job->binding.method == RU_BY_PROGRAM || job->binding.method == RU_BY_KOKKOS;
  seat.identity = wanted < 0 ? 0 : ru_device_identity(job->gpu.devices, wanted, ru_environ());
  RU_FORMAT(seat.pci, "%s", device ? device->pci : "");
  seat.running = placement->affinity.running;
  seat.given = placement->affinity.given;
  seat.threads = threads_asked_for();
  seat.awaits_plan = wants_device(job) || ru_awaits_cores(job);
  seat.has_layout = placement->layout != NULL;
  seat.may_be_far = device && ru_topology_can_matter(&seat.given);
  ru_node_share_seat(&job->node, &seat);
}

static void bind_late(ru_job *job, bool program_chose) {
  bool late = wants_device(job);
  /* MPI counts only the ranks of this job, and other parts of the launch need devices too. */
  if (late)
    job->binding.by_launcher = ru_job_shares_node(job);
  int local_rank = job->binding.by_launcher ? job->launch.local_rank : job->node.group.rank;
  /* Without contexts, a rank that chose device 0 looks like one that chose nothing. */
  int held = job->gpu.held < 0 && !ru_backend.has_contexts ? 0 : job->gpu.held;
  ru_choice alone = choose_alone(job, local_rank, program_chose ? held : -1);
  bind_to(job, ru_plan_through_mpi(job, alone));
  if (late && alone.method == RU_BY_LOCAL_RANK && job->launch.local_rank < 0 &&
      job->group.size < ru_comm_world_size())
    ru_raise(&job->findings, RU_BOUND_LATE, RUNUP_SEVERITY_WARNING,
             "Name the launcher's local rank in RUNUP_LOCAL_RANK_VAR, or give a device map.",
             "No local rank could be trusted, and the communicator is only a part of the world. "
             "Ranks outside it may take the same devices, unnoticed.");
  if (late && job->order == RUNUP_ORDER_GPU_FIRST && job->binding.ordinal >= 0 &&
      job->node.group.size > 1)
    ru_raise(&job->findings, RU_BOUND_LATE, RUNUP_SEVERITY_NOTE,
             "If the launcher sets a local rank, name its variable in RUNUP_LOCAL_RANK_VAR.",
             "No local rank could be trusted, so the device was bound after MPI_Init. Some MPI "
             "libraries then use a slower path, or device 0.");
}

void ru_bind_after_mpi(ru_job *job) {
  ru_restore_device(job);
  job->placement.affinity = ru_affinity_read(); /* MPI_Init may have pinned the rank */
  share_seat(job);
  bool plan_needed = false;
  /* MPI_Init may leave every rank on device 0. Only another device shows that the program chose. */
  bool program_chose = false;
  for (int i = 0; i < job->node.group.size; i++) {
    plan_needed = plan_needed || job->node.seats[i].awaits_plan;
    program_chose = program_chose || job->node.seats[i].held > 0;
  }
  if (plan_needed) {
    bind_late(job, program_chose);
    share_seat(job);
  }
  ru_survey_node(job, false);
}

bool ru_follow_moved_device(ru_job *job) {
  if (job->binding.ordinal < 0)
    return false;
  int now = ru_kokkos_device() >= 0 ? ru_kokkos_device() : ru_device_current();
  /* Without contexts, a thread that was never bound seems to be on device 0. */
  bool unbound = now == 0 && !ru_backend.has_contexts && ru_kokkos_device() < 0 &&
                 !pthread_equal(pthread_self(), job->init_thread);
  bool moved = now >= 0 && now != job->binding.ordinal && !unbound;
  if (moved) {
    ru_raise(&job->findings, RU_DEVICE_MOVED, RUNUP_SEVERITY_WARNING,
             "Give the framework the device index that runup_query reports. A thread of the "
             "program's own must call runup_bind_thread first.",
             "The rank was bound to device %d, and is now on device %d. The answers are for "
             "the new one.",
             job->binding.ordinal, now);
    job->binding.ordinal = now;
    job->binding.method = RU_BY_PROGRAM;
    job->binding.before_mpi = false;
  }
  ru_device_error error = {0};
  if (!ru_device_bind(job->binding.ordinal, &error))
    ru_gpu_raise(job, RU_DEVICE_UNAVAILABLE, "The rank's device cannot be used", &error, NULL);
  if (ru_all(job->group, !moved))
    return false;
  share_seat(job);
  ru_survey_node(job, false);
  return true;
}
