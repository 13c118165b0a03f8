#include "placement/bind.h"

#include "runtime/kokkos.h"
#include "startup/gpu.h"
#include "util/agree.h"

static bool wants_device(const ru_job *job) {
  return job->gpu.count > 0 && job->binding.ordinal < 0 && !ru_raised_error(&job->findings) &&
         !ru_finding_exists(&job->findings.raised[RU_DEVICE_UNAVAILABLE]);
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

static void bind_to_choice(ru_job *job, int local_rank, int held) {
  ru_choice_facts facts = {.request = &job->request,
                           .device_count = job->gpu.count,
                           .kokkos_device = ru_kokkos_device(),
                           .held = held,
                           .local_rank = local_rank};
  ru_choice choice = ru_choose_device(&facts);
  if (choice.method == RU_UNBOUND || !is_possible(job, choice))
    return;
  warn_if_map_is_ignored(job, facts, choice.ordinal);
  ru_device_error error = {0};
  if (!ru_device_bind(choice.ordinal, &error)) {
    char what[80];
    RU_FORMAT(what, "Device %d (%s) cannot be used", choice.ordinal,
              job->gpu.devices[choice.ordinal].pci);
    ru_gpu_raise(job, RU_DEVICE_UNAVAILABLE, what, &error);
    return;
  }
  job->binding.ordinal = choice.ordinal;
  job->binding.method = choice.method;
}

void ru_bind_before_mpi(ru_job *job) {
  job->binding.by_launcher = job->launch.local_rank >= 0;
  if (wants_device(job))
    bind_to_choice(job, job->launch.local_rank, job->gpu.held);
  job->binding.before_mpi = job->binding.ordinal >= 0;
}

static void share_seat(ru_job *job) {
  const ru_device *device = ru_job_device(job);
  ru_seat seat = {.rank = job->group.rank,
                  .launcher_local_rank = job->launch.local_rank,
                  .held = job->gpu.held,
                  .ordinal = job->binding.ordinal};
  RU_FORMAT(seat.pci, "%s", device ? device->pci : "");
  RU_FORMAT(seat.uuid, "%s", device ? device->uuid : "");
  ru_node_share_seat(&job->node, &seat);
}

static void bind_late(ru_job *job, bool program_chose) {
  /* MPI counts only the ranks of this job, and other parts of the launch need devices too. */
  bool part_of_launch =
      job->group.size < ru_comm_world_size() || job->group.size < job->launch.size;
  job->binding.by_launcher = part_of_launch && job->launch.local_rank >= 0;
  bind_to_choice(job, job->binding.by_launcher ? job->launch.local_rank : job->node.group.rank,
                 program_chose ? job->gpu.held : -1);
  if (job->order == RUNUP_ORDER_GPU_FIRST && job->binding.ordinal >= 0 && job->node.group.size > 1)
    ru_raise(&job->findings, RU_BOUND_LATE, RUNUP_SEVERITY_NOTE,
             "If the launcher sets a local rank, name its variable in RUNUP_LOCAL_RANK_VAR.",
             "No local rank could be trusted, so the device was bound after MPI_Init. Some MPI "
             "libraries then use a slower path, or device 0.");
}

void ru_bind_after_mpi(ru_job *job) {
  share_seat(job);
  bool any_unbound = false;
  /* MPI_Init may leave every rank on device 0. Only another device shows that the program chose. */
  bool program_chose = false;
  for (int i = 0; i < job->node.group.size; i++) {
    any_unbound = any_unbound || job->node.seats[i].ordinal < 0;
    program_chose = program_chose || job->node.seats[i].held > 0;
  }
  if (wants_device(job))
    bind_late(job, program_chose);
  if (any_unbound && ru_backend.vendor != RU_VENDOR_NONE)
    share_seat(job);
}

bool ru_follow_moved_device(ru_job *job) {
  if (job->binding.ordinal < 0)
    return false;
  int now = ru_kokkos_device() >= 0 ? ru_kokkos_device() : ru_device_current();
  bool moved = now >= 0 && now != job->binding.ordinal;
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
    ru_gpu_raise(job, RU_DEVICE_UNAVAILABLE, "The rank's device cannot be used", &error);
  if (ru_all(job->node.group, !moved))
    return false;
  share_seat(job);
  return true;
}
