#include "placement/steps.h"

#include "vendor/masks.h"

#include <fcntl.h>
#include <sys/param.h>

static bool wants_device(const ru_placement *placement, const ru_placement_input *in) {
  return in->devices->count > 0 && placement->binding.ordinal < 0 &&
         placement->refusal.ordinal < 0 && !ru_raised_error(in->findings);
}

static bool is_possible(const ru_placement_input *in, ru_binding_method method, int ordinal) {
  const char *source = method == RU_BY_MAP ? in->request->map_source : "KOKKOS_VISIBLE_DEVICES";
  if (ordinal >= in->devices->count) {
    char remedy[RU_SENTENCES_SIZE] =
        "Device numbers count from 0, among the devices that the rank sees.";
    char masks[RU_SENTENCES_SIZE / 2] = "";
    if (ru_append_masks(ru_backend, ru_environ(), masks, sizeof masks))
      RU_APPEND(remedy, " The rank runs under%s.", masks);
    ru_raise(in->findings, RU_BAD_DEVICE_MAP, RUNUP_SEVERITY_ERROR, remedy,
             "Device %d is named by %s, but the rank sees only %d device%s.", ordinal, source,
             in->devices->count, in->devices->count == 1 ? "" : "s");
    return false;
  }
  if (ru_kokkos_id_of(in->request, ordinal) < 0) {
    ru_raise(in->findings, RU_BAD_DEVICE_MAP, RUNUP_SEVERITY_ERROR,
             "Add the device to KOKKOS_VISIBLE_DEVICES, or unset that.",
             "Device %d was asked for, but KOKKOS_VISIBLE_DEVICES leaves it out.", ordinal);
    return false;
  }
  return true;
}

static void warn_if_map_is_ignored(const ru_placement_input *in, ru_choice_facts facts,
                                   int ordinal) {
  facts.kokkos_device = -1;
  ru_choice mapped = ru_choose_devices(&facts);
  if (mapped.method == RU_BY_MAP && mapped.devices.at[0] != ordinal)
    ru_raise(in->findings, RU_MAP_IGNORED, RUNUP_SEVERITY_WARNING,
             "Call runup_init before Kokkos::initialize.",
             "Device %d is named by %s, but Kokkos is running on device %d, where the rank stays.",
             mapped.devices.at[0], in->request->map_source, ordinal);
}

/* A rank that is bound already makes no new choice, but the plan must still know its devices. */
static ru_choice choose_alone(const ru_placement *placement, const ru_placement_input *in,
                              int local_rank, int preselected_device) {
  if (placement->binding.ordinal >= 0)
    return (ru_choice){RU_UNBOUND, .devices = placement->chosen};
  if (!wants_device(placement, in))
    return (ru_choice){.method = RU_UNBOUND};
  ru_choice_facts facts = {.map = &in->request->map,
                           .map_is_kokkos_id = in->request->map_is_kokkos_id,
                           .usable = &in->devices->usable,
                           .spare_count = in->devices->spare_count,
                           .device_count = in->devices->count,
                           .wanted = MIN(ru_devices_wanted(in), in->devices->count),
                           .kokkos_device = ru_device_of_kokkos(in->devices, -1),
                           .preselected_device = preselected_device,
                           .local_rank = local_rank};
  ru_choice choice = ru_choose_devices(&facts);
  for (int i = 0; i < choice.devices.count; i++)
    if (!is_possible(in, choice.method, choice.devices.at[i]))
      return (ru_choice){.method = RU_UNBOUND};
  if (choice.method == RU_BY_KOKKOS)
    warn_if_map_is_ignored(in, facts, choice.devices.at[0]);
  return choice;
}

static void bind_memory(ru_placement *placement, const ru_placement_input *in) {
  if (placement->binding.ordinal >= 0)
    placement->memory = ru_bind_memory(in, &placement->chosen, &placement->cpus.affinity.given,
                                       &placement->topology);
}

static void bind_card(ru_placement *placement, const ru_placement_input *in) {
  ru_bind_card(&placement->card, in, ru_bound_device(placement, in),
               &placement->cpus.affinity.given, &placement->topology);
}

/* A refusal is only noted. The audit explains it, once it knows what the other ranks wanted. */
static void bind_to(ru_placement *placement, const ru_placement_input *in,
                    const ru_choice *choice) {
  if (choice->method == RU_UNBOUND)
    return;
  placement->chosen = choice->devices;
  int ordinal = choice->devices.at[0];
  if (!ru_device_bind(ordinal, &placement->refusal.error)) {
    placement->refusal.ordinal = ordinal;
    return;
  }
  placement->binding.ordinal = ordinal;
  placement->binding.method = choice->method;
  bind_memory(placement, in);
  int earlier = in->devices->preselected_device;
  if (earlier >= 0 && earlier != ordinal)
    ru_raise(in->findings, RU_DEVICE_MOVED, RUNUP_SEVERITY_NOTE,
             "Call runup_init before MPI_Init and any GPU call, or name that device in a map.",
             "The rank was on device %d when runup_init began, and is now bound to device %d. What "
             "it allocated earlier stays behind.",
             earlier, ordinal);
}

static ru_choice choice_before_mpi(ru_placement *placement, const ru_placement_input *in,
                                   bool starts_mpi) {
  placement->binding.by_launcher = in->launch->local_rank >= 0;
  placement->cpus.affinity = ru_affinity_read();
  if (in->starts_program) /* its OpenMP runtime will start afresh */
    placement->cpus.affinity.openmp_has_places = false;
  ru_choice choice =
      choose_alone(placement, in, in->launch->local_rank, in->devices->preselected_device);
  ru_plan_at_meeting(placement, in, &choice, starts_mpi);
  return choice;
}

void ru_choose_before_mpi(ru_placement *placement, const ru_placement_input *in) {
  ru_choice choice = choice_before_mpi(placement, in, false);
  placement->chosen = choice.devices;
  placement->binding.method = choice.method;
  placement->binding.ordinal = choice.devices.count > 0 ? choice.devices.at[0] : -1;
  bind_memory(placement, in);
  bind_card(placement, in);
  /* A late rank must still find the notice when this process has become another program. */
  while (placement->notices.count > 0)
    fcntl(placement->notices.at[--placement->notices.count], F_SETFD, 0);
}

void ru_bind_before_mpi(ru_placement *placement, const ru_placement_input *in) {
  ru_choice choice = choice_before_mpi(placement, in, RUNUP_HAVE_MPI);
  bind_to(placement, in, &choice);
  placement->binding.before_mpi = placement->binding.ordinal >= 0;
  bind_card(placement, in);
}

static void raise_unusable(const ru_placement_input *in, const ru_device_error *error) {
  ru_raise_device_error(in->devices, in->findings, RU_DEVICE_UNAVAILABLE,
                        "The rank's device cannot be used", error, NULL);
}

void ru_restore_device(const ru_placement *placement, const ru_placement_input *in) {
  ru_device_error error = {0};
  if (placement->binding.ordinal >= 0 &&
      !ru_device_bind_unless_current(placement->chosen.at[placement->current], &error))
    raise_unusable(in, &error);
}

static void bind_late(ru_placement *placement, const ru_placement_input *in, bool program_chose) {
  ru_binding *binding = &placement->binding;
  bool late = wants_device(placement, in);
  /* MPI's local rank counts only this job's ranks, and would clash with the node's others. */
  if (late)
    binding->by_launcher = ru_node_has_other_ranks(in);
  int local_rank = binding->by_launcher ? in->launch->local_rank : in->node->comm.rank;
  /* Without contexts, a rank that chose device 0 looks like one that chose nothing. */
  int preselected = in->devices->preselected_device;
  if (preselected < 0 && !ru_backend->has_contexts)
    preselected = 0;
  ru_choice choice = choose_alone(placement, in, local_rank, program_chose ? preselected : -1);
  bool by_local_rank = choice.method == RU_BY_LOCAL_RANK;
  ru_plan_through_mpi(placement, in, &choice);
  bind_to(placement, in, &choice);
  if (late && by_local_rank && in->launch->local_rank < 0 && in->job.size < in->world_size)
    ru_raise(
        in->findings, RU_BOUND_LATE, RUNUP_SEVERITY_WARNING,
        "Name the launcher's local rank in RUNUP_LOCAL_RANK_VAR, or give a device map.",
        "The launcher gave no usable local rank, and the communicator is only a part of the world. "
        "Ranks outside it that do not use runup may take the same devices, unnoticed.");
  if (late && in->order == RUNUP_ORDER_GPU_FIRST && binding->ordinal >= 0 &&
      in->node->comm.size > 1)
    ru_raise(
        in->findings, RU_BOUND_LATE, RUNUP_SEVERITY_NOTE,
        "If the launcher sets a local rank, name its variable in RUNUP_LOCAL_RANK_VAR.",
        "The launcher gave no usable local rank, so the device was bound after MPI_Init. Some MPI "
        "libraries then use a slower path, or device 0.");
}

void ru_bind_after_mpi(ru_placement *placement, const ru_placement_input *in) {
  ru_restore_device(placement, in);
  placement->cpus.affinity = ru_affinity_read(); /* MPI_Init may have pinned the rank */
  ru_share_local_info(placement, in,
                      wants_device(placement, in) || ru_awaits_cores(&placement->cpus, in));
  bool plan_needed = false;
  /* MPI_Init may leave every rank on device 0. Only another device shows that the program chose. */
  bool program_chose = false;
  for (int i = 0; i < in->node->comm.size; i++) {
    plan_needed = plan_needed || placement->survey.ranks[i].awaits_plan;
    program_chose = program_chose || placement->survey.ranks[i].preselected_device > 0;
  }
  if (plan_needed) {
    bind_late(placement, in, program_chose);
    ru_share_local_info(placement, in, false);
  }
  if (in->adopted_mpi)
    bind_card(placement, in);
  ru_survey_node(placement, in->node, false);
}

/* 0 if the list lacks it. */
static int place_in(const ru_device_list *list, int ordinal) {
  return MAX(0, ru_place_of(ordinal, list->at, list->count));
}

static bool follow_own_move(ru_placement *placement, const ru_placement_input *in,
                            bool in_init_thread) {
  ru_binding *binding = &placement->binding;
  if (binding->ordinal < 0)
    return false;
  int of_kokkos = ru_device_of_kokkos(in->devices, binding->ordinal);
  int of_thread = ru_device_current();
  int now = of_kokkos >= 0 ? of_kokkos : of_thread;
  /* Without contexts, a thread that was never bound seems to be on device 0. */
  bool unbound = now == 0 && !ru_backend->has_contexts && of_kokkos < 0 && !in_init_thread;
  /* A program may be on any of its devices. Kokkos's is the one that the answers must be for. */
  int place = unbound ? 0 : place_in(&placement->chosen, now);
  bool moved = now >= 0 && now != binding->ordinal && !unbound && (of_kokkos >= 0 || place == 0);
  if (moved) {
    ru_raise(
        in->findings, RU_DEVICE_MOVED, RUNUP_SEVERITY_WARNING,
        "Give the framework the device index that runup_query reports. A thread of the "
        "program's own must call runup_bind_thread first.",
        "The rank was bound to device %d, and is now on device %d. runup now reports the new one.",
        binding->ordinal, now);
    placement->chosen.at[place] = binding->ordinal;
    placement->chosen.at[0] = binding->ordinal = now;
    binding->method = RU_BY_PROGRAM;
    binding->before_mpi = false;
    placement->plan.sharers_in_all_groups = 0;
  }
  placement->current = unbound ? 0 : place_in(&placement->chosen, of_thread);
  ru_device_error error = {0};
  if (!ru_device_bind(binding->ordinal, &error))
    raise_unusable(in, &error);
  return moved;
}

bool ru_follow_moved_device(ru_placement *placement, const ru_placement_input *in,
                            bool in_init_thread) {
  if (ru_all(in->job, !follow_own_move(placement, in, in_init_thread)))
    return false;
  ru_share_local_info(placement, in, false);
  ru_survey_node(placement, in->node, false);
  return true;
}
