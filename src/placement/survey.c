/* What the ranks of a node learn about each other through MPI. */
#include "placement/steps.h"

#include "topology/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static void free_survey(ru_node_survey *survey) {
  free(survey->ranks);
  free(survey->localities);
  free(survey->requests);
  free(survey->assignments);
  free(survey->further);
  *survey = (ru_node_survey){0};
}

bool ru_placement_allocate(ru_placement *placement, const ru_placement_input *in) {
  size_t size = (size_t)in->node->comm.size;
  ru_node_survey *survey = &placement->survey;
  survey->ranks = calloc(size, sizeof *survey->ranks);
  survey->localities = calloc(size, sizeof *survey->localities);
  survey->requests = calloc(size, sizeof *survey->requests);
  survey->assignments = calloc(size, sizeof *survey->assignments);
  survey->further = calloc(size * RU_MAX_RANK_DEVICES, sizeof *survey->further);
  bool allocated = survey->further && survey->ranks && survey->localities && survey->requests &&
                   survey->assignments;
  if (!allocated)
    ru_raise_out_of_memory(in->findings);
  if (!ru_all(in->job, allocated))
    free_survey(survey);
  return survey->ranks != NULL;
}

void ru_placement_free(ru_placement *placement) {
  free_survey(&placement->survey);
  ru_topology_free(placement->topology.loaded);
  for (int i = 0; i < placement->notices.count; i++)
    close(placement->notices.at[i]);
}

bool ru_rank_has_device(const ru_node_survey *survey, int local_rank, uint64_t identity) {
  const ru_local_rank_info *rank = &survey->ranks[local_rank];
  for (int i = 0; i < rank->further_count; i++)
    if (ru_further_of(survey, local_rank)[i].identity == identity)
      return true;
  return rank->identity == identity;
}

ru_rank_set ru_ranks_on_device(const ru_node_survey *survey, const ru_node *node,
                               const ru_device *device) {
  ru_rank_set ranks = {0};
  for (int i = 0; i < node->comm.size; i++)
    if (ru_rank_has_device(survey, i, device->identity))
      ru_rank_set_add(&ranks, node->ranks[i]);
  return ranks;
}

bool ru_has_peer_gpu(const ru_placement *placement, const ru_node *node) {
  const ru_local_rank_info *ranks = placement->survey.ranks;
  for (int i = 0; ranks && i < node->comm.size; i++) {
    const ru_local_rank_info *own = &ranks[node->comm.rank];
    if (ranks[i].ordinal >= 0 && ranks[i].identity != own->identity &&
        (ru_backend->tiles || strcmp(ranks[i].pci, own->pci) != 0))
      return true;
  }
  return false;
}

static bool peers_are_hidden(const ru_node_survey *survey, const ru_placement_input *in) {
  int hidden = 0;
  for (int i = 0; i < in->node->comm.size; i++)
    hidden += (survey->ranks[i].identity != 0) + survey->ranks[i].further_count;
  for (int ordinal = 0; ordinal < in->devices->count; ordinal++)
    hidden -= ru_ranks_on_device(survey, in->node, &in->devices->at[ordinal]).count;
  return hidden > 0;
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

static bool may_hold_memory(const ru_placement *placement, const ru_devices *devices) {
  for (int ordinal = 0; !devices->were_used && ordinal < devices->count; ordinal++)
    if (ordinal != placement->binding.ordinal && ru_device_has_context(ordinal))
      return true;
  return devices->were_used;
}

/* It sends nothing where each rank has one device. */
static void share_further_devices(ru_placement *placement, const ru_placement_input *in) {
  ru_node_survey *survey = &placement->survey;
  survey->further_room = 0;
  for (int i = 0; i < in->node->comm.size; i++)
    survey->further_room = MAX(survey->further_room, survey->ranks[i].further_count);
  if (survey->further_room == 0)
    return;
  ru_further_info own[RU_MAX_RANK_DEVICES] = {0};
  for (int i = 1; i < ru_device_count_of(placement); i++) {
    const ru_device *device = &in->devices->at[placement->chosen.at[i]];
    own[i - 1].identity = device->identity;
    RU_FORMAT(own[i - 1].pci, "%s", device->pci);
  }
  ru_comm_allgather(in->node->comm, own, survey->further,
                    (size_t)survey->further_room * sizeof own[0]);
}

void ru_share_local_info(ru_placement *placement, const ru_placement_input *in, bool awaits_plan) {
  ru_binding *binding = &placement->binding;
  const ru_device *device = ru_bound_device(placement, in);
  int wanted = binding->ordinal >= 0 ? binding->ordinal : placement->refusal.ordinal;
  ru_local_rank_info own;
  memset(&own, 0, sizeof own); /* its padding is sent too */
  own.launcher_local_rank = in->launch->local_rank;
  own.preselected_device = in->devices->preselected_device;
  own.ordinal = binding->ordinal;
  own.chosen_by_program = binding->method == RU_BY_PROGRAM || binding->method == RU_BY_KOKKOS;
  own.identity = wanted < 0 ? 0 : in->devices->at[wanted].identity;
  RU_FORMAT(own.pci, "%s", device ? device->pci : "");
  own.further_count = device ? placement->chosen.count - 1 : 0;
  own.memory_bytes = device && !device->integrated ? device->memory_bytes : 0;
  own.may_hold_memory = may_hold_memory(placement, in->devices);
  own.running = placement->cpus.affinity.running;
  own.given = placement->cpus.affinity.given;
  own.threads = threads_asked_for();
  own.awaits_plan = awaits_plan;
  own.has_topology = placement->topology.loaded != NULL;
  own.may_be_far = device && ru_topology_can_matter(&own.given);
  ru_comm_allgather(in->node->comm, &own, placement->survey.ranks, sizeof own);
  share_further_devices(placement, in);
  if (device) {
    binding->sharers = ru_ranks_on_device(&placement->survey, in->node, device).count;
    binding->peers_hidden = peers_are_hidden(&placement->survey, in);
  }
}

/* The rank that led the meeting may have loaded it already. */
int ru_topology_owner(const ru_node_survey *survey, const ru_node *node) {
  for (int i = 0; i < node->comm.size; i++)
    if (survey->ranks[i].has_topology)
      return i;
  return 0;
}

/* Two ranks with the same few CPUs may be on the hardware threads of one core. */
static bool may_share_a_core(const ru_local_rank_info *a, const ru_local_rank_info *b) {
  enum { MOST_THREADS_OF_A_CORE = 8 };
  int count = ru_cpus_equal(&a->running, &b->running) ? ru_cpus_count(&a->running) : 0;
  return count > 1 && count <= MOST_THREADS_OF_A_CORE && count < sysconf(_SC_NPROCESSORS_ONLN);
}

static bool needs_topology(const ru_local_rank_info *ranks, int count) {
  for (int i = 0; i < count; i++)
    if (ranks[i].has_topology || ranks[i].may_be_far ||
        (i > 0 && may_share_a_core(&ranks[0], &ranks[i])))
      return true;
  return false;
}

static void find_localities(ru_node_survey *survey, int count, const ru_topology *topology) {
  static ru_hardware hardware; /* too large for a small stack, and only one thread surveys */
  ru_hardware_fill(&hardware, topology);
  for (int i = 0; i < count; i++) {
    const ru_local_rank_info *rank = &survey->ranks[i];
    ru_cpus running_cores = ru_topology_cores(topology, &rank->running);
    survey->localities[i] = ru_locality_of(topology, &rank->given, rank->pci, i);
    survey->localities[i].hardware_key = hardware.key;
    survey->localities[i].on_one_core = ru_cpus_count(&running_cores) == 1;
    ru_further_info *further = ru_further_of(survey, i);
    for (int d = 0; d < rank->further_count; d++)
      further[d].numa = ru_locality_of(topology, &rank->given, further[d].pci, i).device_numa;
  }
}

void ru_survey_node(ru_placement *placement, const ru_node *node, bool always) {
  ru_node_survey *survey = &placement->survey;
  int count = node->comm.size;
  if (!always && !needs_topology(survey->ranks, count)) {
    find_localities(survey, count, NULL);
    return;
  }
  int owner = ru_topology_owner(survey, node);
  if (node->comm.rank == owner)
    find_localities(survey, count, ru_node_topology(&placement->topology));
  ru_comm_broadcast(node->comm, owner, survey->localities,
                    (size_t)count * sizeof *survey->localities);
  if (survey->further_room > 0)
    ru_comm_broadcast(node->comm, owner, survey->further,
                      (size_t)count * (size_t)survey->further_room * sizeof *survey->further);
}
