/* The part of the audit that concerns the devices' memory: how much there is, and who holds it. */
#include "placement/audit/audit.h"

#include "placement/steps.h"

static const char mixing_remedy[] =
    "Start no more ranks on a node than it has large GPUs. Or hide the small ones, so that ranks "
    "share the large ones.";

static size_t mib(size_t bytes) {
  return bytes >> 20;
}

void ru_audit_sizes(const ru_placement *placement, const ru_placement_input *in) {
  const ru_device *device = ru_bound_device(placement, in);
  if (!device || device->integrated)
    return;
  const ru_local_rank_info *ranks = placement->survey.ranks;
  int largest = 0;
  for (int i = 0; i < in->node->comm.size; i++)
    if (ranks[i].memory_bytes > ranks[largest].memory_bytes)
      largest = i;
  if (!ru_is_much_smaller(device->memory_bytes, ranks[largest].memory_bytes))
    return;
  /* A map, a mask or the program may have given the rank this device on purpose. */
  ru_binding_method method = placement->binding.method;
  bool runup_chose = method == RU_BY_LOCAL_RANK || method == RU_BY_PLAN;
  ru_raise(in->findings, RU_DEVICES_DIFFER,
           runup_chose ? RUNUP_SEVERITY_WARNING : RUNUP_SEVERITY_NOTE,
           runup_chose ? mixing_remedy : "If that is not intended, give the rank another device.",
           "Rank %d has device %d (%s) with %zu MiB, but rank %d on its node has one with %zu MiB.",
           in->job.rank, placement->binding.ordinal, device->name, mib(device->memory_bytes),
           in->node->ranks[largest], mib(ranks[largest].memory_bytes));
}

void ru_audit_chosen_sizes(const ru_placement *placement, const ru_placement_input *in, int ranks,
                           bool all_go_by_local_rank) {
  const ru_devices *devices = in->devices;
  int on_small = placement->plan.on_small;
  int count = devices->usable.count - devices->spare_count;
  long long taken = (long long)ranks * placement->chosen.count;
  for (int place = 0; all_go_by_local_rank && place < count && place < taken; place++) {
    int ordinal = devices->usable.at[place];
    if (ordinal < devices->count && devices->at[ordinal].is_small)
      on_small += (int)((taken - place - 1) / count) + 1;
  }
  if (on_small > 0)
    ru_raise(in->findings, RU_DEVICES_DIFFER, RUNUP_SEVERITY_WARNING, mixing_remedy,
             "The node has too few large GPUs, so a much smaller one goes to %d of its %d ranks.",
             on_small < ranks ? on_small : ranks, ranks);
}

/* The runtime does not say who holds memory, so there must be no way for this job to hold it. */
static bool job_may_hold_memory(const ru_placement *placement, const ru_placement_input *in) {
  for (int i = 0; i < in->node->comm.size; i++)
    if (placement->survey.ranks[i].may_hold_memory)
      return true;
  return in->was_spawned || ru_node_may_have_other_ranks(in);
}

void ru_audit_free_memory(const ru_placement *placement, const ru_placement_input *in) {
  const size_t most_for_a_context = (size_t)1 << 30;
  const ru_device *device = ru_bound_device(placement, in);
  const char *limit = ru_backend->memory_limit_variable;
  /* An integrated GPU counts the host's processes and caches among its users. */
  if (!device || device->integrated || job_may_hold_memory(placement, in) ||
      (limit && ru_env_value(ru_environ(), limit)))
    return;
  size_t free_bytes = 0;
  size_t total = 0;
  ru_device_error ignored;
  if (!ru_device_free_memory(&free_bytes, &total, &ignored))
    return;
  size_t contexts = (size_t)placement->binding.sharers * most_for_a_context;
  if (free_bytes + contexts < total / 2)
    ru_raise(in->findings, RU_DEVICE_BUSY, RUNUP_SEVERITY_WARNING,
             ru_backend->advice[RU_ADVICE_FIND_DEVICE_OWNER],
             "Device %d (%s) has only %zu of its %zu MiB free. A process outside this job holds "
             "most of its memory.",
             placement->binding.ordinal, device->pci, mib(free_bytes), mib(total));
}
