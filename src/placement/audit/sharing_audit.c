/* The part of the audit that concerns ranks that share a device. */
#include "placement/audit/audit.h"

#include "placement/steps.h"
#include "vendor/masks.h"

static bool program_chose_for_a_sharer(const ru_placement *placement, const ru_placement_input *in,
                                       const ru_device *device) {
  for (int i = 0; i < in->node->comm.size; i++)
    if (placement->survey.ranks[i].chosen_by_program &&
        ru_rank_has_device(&placement->survey, i, device->identity))
      return true;
  return false;
}

static void explain_sharing(const ru_placement *placement, const ru_placement_input *in,
                            const ru_device *device, char *why, size_t capacity) {
  const ru_binding *binding = &placement->binding;
  if (program_chose_for_a_sharer(placement, in, device)) {
    ru_format(why, capacity, "where the program put them");
  } else if (binding->method == RU_BY_MAP) {
    ru_format(why, capacity, "as %s says", in->request->map_source);
  } else if (binding->by_launcher && binding->method == RU_BY_LOCAL_RANK &&
             ru_rank_with_same_local_rank(placement, in) >= 0) {
    ru_format(why, capacity,
              "because %s gave them one local rank, and a rank is not moved once MPI has started",
              in->launch->variable);
  } else if (binding->planning == RU_NOT_PLANNED &&
             in->node->comm.size * ru_devices_wanted(in) <= in->devices->usable.count) {
    ru_format(why, capacity,
              "because the node's ranks could not agree before MPI_Init, and each chose by itself");
  } else {
    int usable = in->devices->usable.count;
    int ranks = 0;
    for (int i = 0; i < in->node->comm.size; i++)
      ranks += placement->survey.ranks[i].identity != 0;
    ru_format(why, capacity, "because the node has %d ranks%s and this rank may use %d device%s",
              ranks, ranks < in->node->comm.size ? " that want a GPU," : "", usable,
              usable == 1 ? "" : "s");
    if (ru_devices_wanted(in) > 1)
      ru_append(why, capacity, " and asks for %d", ru_devices_wanted(in));
    char masks[RU_SENTENCES_SIZE / 2] = "";
    if (ru_append_masks(ru_backend, ru_environ(), masks, sizeof masks))
      ru_append(why, capacity, ", under%s", masks);
  }
}

/* The service is in the remedy, so that nodes with and without it get separate messages. */
static ru_text sharing_remedy(void) {
  ru_text remedy = {
      "Give each rank a device of its own, or set RUNUP_SHARING=allow if this is intended."};
  if (ru_backend->describe_sharing_service)
    RU_APPEND(remedy.text, " %s", ru_backend->describe_sharing_service(ru_environ()));
  return remedy;
}

static runup_severity sharing_severity(const ru_placement_input *in) {
  return in->settings->options.sharing == RUNUP_SHARING_REFUSE ? RUNUP_SEVERITY_ERROR
                                                               : RUNUP_SEVERITY_WARNING;
}

static void raise_sharing(const ru_placement *placement, const ru_placement_input *in, int ordinal,
                          const ru_rank_set *sharers) {
  const ru_device *device = &in->devices->at[ordinal];
  char why[RU_SENTENCES_SIZE];
  explain_sharing(placement, in, device, why, sizeof why);
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "%s", sharing_remedy().text);
  ru_explain_masks(ru_backend, ru_environ(), remedy, sizeof remedy);
  const char *hint = ru_backend->explain_sharing
                         ? ru_backend->explain_sharing(in->devices->count, ru_environ())
                         : NULL;
  if (hint)
    RU_APPEND(remedy, " %s", hint);
  ru_raise(in->findings, RU_DEVICE_SHARED, sharing_severity(in), remedy,
           "Ranks %s share device %d (%s), %s.", ru_rank_set_to_text(sharers).text, ordinal,
           device->pci, why);
}

/* If the runtime refused a rank the device, that is the finding, and nothing is shared. */
static bool sharers_were_refused(const ru_placement *placement, const ru_placement_input *in,
                                 const ru_device *device) {
  const ru_local_rank_info *ranks = placement->survey.ranks;
  for (int i = 0; i < in->node->comm.size; i++)
    if (ranks[i].ordinal < 0 && ranks[i].identity == device->identity)
      return true;
  return false;
}

static void note_unknown_sharers(const ru_placement *placement, const ru_placement_input *in) {
  ru_binding_method method = placement->binding.method;
  if (!in->was_spawned || method == RU_BY_MAP || method == RU_BY_PROGRAM || method == RU_BY_KOKKOS)
    return;
  bool refuses = in->settings->options.sharing == RUNUP_SHARING_REFUSE;
  ru_raise(in->findings, RU_SHARING_UNKNOWN, refuses ? RUNUP_SEVERITY_WARNING : RUNUP_SEVERITY_NOTE,
           "Choose the children's devices with RUNUP_DEVICE_MAP, or set RUNUP_SHARING=allow.",
           "These ranks come from MPI_Comm_spawn. runup does not know the devices of their parents "
           "or of other children, and may have chosen the same.");
}

static int busiest_own_device(const ru_placement *placement, const ru_placement_input *in) {
  int busiest = placement->binding.ordinal;
  for (int i = 1, most = placement->binding.sharers; i < placement->chosen.count; i++) {
    int ordinal = placement->chosen.at[i];
    int sharers = ru_count_users(placement, in, ordinal);
    if (sharers > most) {
      most = sharers;
      busiest = ordinal;
    }
  }
  return busiest;
}

void ru_audit_sharing(const ru_placement *placement, const ru_placement_input *in) {
  if (!ru_bound_device(placement, in) || in->settings->options.sharing == RUNUP_SHARING_ALLOW)
    return;
  int ordinal = busiest_own_device(placement, in);
  const ru_device *device = &in->devices->at[ordinal];
  ru_rank_set sharers = ru_ranks_on_device(&placement->survey, in->node, device);
  int outsiders = placement->plan.sharers_in_all_groups - sharers.count;
  if (outsiders > 0 && placement->chosen.count > 1)
    ru_raise(in->findings, RU_DEVICE_SHARED, sharing_severity(in), sharing_remedy().text,
             "The rank shares one of its devices with a rank outside its communicator.");
  else if (outsiders > 0)
    ru_raise(in->findings, RU_DEVICE_SHARED, sharing_severity(in), sharing_remedy().text,
             "The rank shares device %d (%s) with %d rank%s outside its communicator.",
             placement->binding.ordinal, device->pci, outsiders, outsiders == 1 ? "" : "s");
  else if (sharers.count > 1 && !sharers_were_refused(placement, in, device))
    raise_sharing(placement, in, ordinal, &sharers);
  note_unknown_sharers(placement, in);
}

/* Whoever starts a program next is about to hide the devices that the rank has not taken. */
static void note_wasted_devices(const ru_placement *placement, const ru_placement_input *in) {
  int given =
      in->launch->gpus_per_rank > 0 ? in->launch->gpus_per_rank : placement->plan.exclusive_count;
  bool user_has_chosen = in->settings->has_device_count || placement->binding.method == RU_BY_MAP;
  if (given < 2 || in->devices->usable.count < 2 || user_has_chosen)
    return;
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "Set RUNUP_DEVICES_PER_RANK=%d, or ask the launcher for one GPU for each rank.",
            given);
  ru_raise(in->findings, RU_DEVICE_IDLE, RUNUP_SEVERITY_NOTE, remedy,
           "The launcher gave the rank %d devices, but its program gets only one of them.", given);
}

void ru_audit_choice(const ru_placement *placement, const ru_placement_input *in) {
  const char *variable = in->settings->local_rank_var;
  if (placement->binding.ordinal < 0 && in->devices->count > 0 && !ru_raised_error(in->findings))
    ru_raise(in->findings, RU_BOUND_LATE, RUNUP_SEVERITY_ERROR,
             "If the launcher sets a local rank, name its variable in RUNUP_LOCAL_RANK_VAR.",
             "The launcher gave no usable local rank%s%s, so no device can be chosen without MPI.",
             variable[0] ? " in " : "", variable);
  if (ru_awaits_cores(&placement->cpus, in))
    ru_warn_of_kept_cpus(in->findings, "the node's ranks could not agree before MPI_Init",
                         "Bind with the launcher.");
  if (placement->binding.ordinal >= 0) {
    ru_audit_device_count(placement, in);
    note_wasted_devices(placement, in);
  }
  /* Without a meeting, a rank still knows that the lower local ranks exist. If it has a mask, the
   * others may see other devices. */
  ru_masks masks = ru_masks_read(ru_backend, ru_environ());
  int ranks = in->launch->local_size > 0 ? in->launch->local_size : in->launch->local_rank + 1;
  int busiest = placement->plan.busiest;
  bool all_go_by_local_rank = placement->binding.planning == RU_NOT_PLANNED &&
                              placement->binding.method == RU_BY_LOCAL_RANK && !masks.driver &&
                              !masks.runtime;
  if (all_go_by_local_rank)
    busiest =
        (int)(((long long)ranks * placement->chosen.count - 1) / in->devices->usable.count) + 1;
  ru_audit_chosen_sizes(placement, in, ranks, all_go_by_local_rank);
  if (busiest > 1 && in->settings->options.sharing != RUNUP_SHARING_ALLOW)
    ru_raise(in->findings, RU_DEVICE_SHARED, sharing_severity(in), sharing_remedy().text,
             "Up to %d of the node's %d ranks share one device.", busiest, ranks);
}
