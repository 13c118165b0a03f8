/* runup_plan_create: the choices of a live job, for a node that is only a file. */
#include "api/own_tools.h"
#include "base/error.h"
#include "placement/devices/device_list.h"
#include "planner/matching.h"
#include "report/record.h"
#include "topology/reader.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct plan {
  runup_plan view; /* first, so that the caller's pointer is this one's */
  ru_rank_list ranks;
  ru_settings settings;
  ru_findings findings;
  ru_topology *topology;
  int rank_count;
  ru_ordinals usable;                   /* all the devices */
  ru_device devices[RU_MAX_CANDIDATES]; /* one for each partition of a GPU */
  ru_placement_request *requests;
  ru_assignment *assignments;
  int loads[RU_MAX_CANDIDATES]; /* ranks on each device */
  /* Of each rank. They are given to launchers, and a record holds only the start of a long one. */
  char (*cpu_lists)[RU_WHOLE_CPU_LIST_SIZE];
} plan;

static runup_status out_of_memory(void) {
  return ru_fail(RUNUP_ERR_MEMORY, "runup: no host memory for the plan.");
}

static runup_status read_settings(plan *work) {
  ru_settings_read(&work->settings, NULL, ru_environ(), true, &work->findings);
  const ru_finding *bad = &work->findings.raised[RU_BAD_SETTING];
  if (ru_finding_exists(bad))
    return ru_fail(RUNUP_ERR_SETTING, "runup: %s %s", bad->text.seen, bad->text.remedy);
  return RUNUP_OK;
}

static runup_status read_node(plan *work, const char *path) {
  const char *problem = NULL;
  char name[256];
  RU_FORMAT_PRINTABLE(name, "%s", path);
  work->topology = ru_topology_load(path, &problem);
  if (!work->topology)
    return ru_fail(RUNUP_ERR_ARGUMENT, "runup: cannot use \"%s\": %s.", name, problem);
  for (int g = 0; g < work->topology->gpu_count; g++)
    for (int part = 0; part < work->topology->gpus[g].partitions; part++) {
      if (work->usable.count == RU_MAX_CANDIDATES)
        return ru_fail(RUNUP_ERR_PLACEMENT, "runup: \"%s\" has over %d devices, runup's limit.",
                       name, RU_MAX_CANDIDATES);
      int ordinal = work->usable.count++;
      work->usable.at[ordinal] = ordinal;
      work->devices[ordinal].identity = (uint64_t)ordinal;
      RU_FORMAT(work->devices[ordinal].pci, "%s", work->topology->gpus[g].pci);
      RU_FORMAT(work->devices[ordinal].name, "%s", work->topology->gpus[g].name);
    }
  if (work->usable.count == 0)
    return ru_fail(RUNUP_ERR_DEVICE,
                   "runup: \"%s\" lists no " RU_VENDOR_NAMES
                   " GPU. Record it on a GPU node, with its I/O devices.",
                   name);
  return RUNUP_OK;
}

static runup_status read_cpus(const plan *work, int rank, const char *list, ru_cpus *cpus) {
  char problem[RU_CPU_LIST_SIZE + 64] = "";
  const char *bad_syntax = ru_cpus_parse(list, cpus);
  RU_FORMAT(problem, "%s", bad_syntax ? bad_syntax : "");
  RU_EACH_CPU(cpu, cpus) {
    if (!problem[0] && !ru_cpus_has(&work->topology->cpus, cpu))
      RU_FORMAT(problem, "the node has no CPU %d, only %s", cpu,
                ru_cpus_to_text(&work->topology->cpus).text);
  }
  if (!problem[0])
    return RUNUP_OK;
  char quoted[64];
  RU_FORMAT_PRINTABLE(quoted, "%.*s", RU_QUOTE(ru_trim(list)));
  return ru_fail(RUNUP_ERR_ARGUMENT, "runup: the CPU list \"%s\" of rank %d is bad: %s.", quoted,
                 rank, problem);
}

static int devices_per_rank(const plan *work) {
  return MIN(work->settings.options.devices_per_rank, work->usable.count);
}

static ru_choice choose_alone(const plan *work, int rank) {
  return ru_choose_devices(&(ru_choice_facts){&work->settings.device_map, &work->usable,
                                              work->usable.count, .wanted = devices_per_rank(work),
                                              .kokkos_device = -1, .preselected_device = -1,
                                              .local_rank = rank});
}

static runup_status make_request(const plan *work, int rank, const char *list) {
  ru_choice alone = choose_alone(work, rank);
  for (int i = 0; i < alone.devices.count; i++)
    if (alone.devices.at[i] >= work->usable.count)
      return ru_fail(
          RUNUP_ERR_PLACEMENT,
          "runup: device %d is named by RUNUP_DEVICE_MAP, but the node has only %d in all.",
          alone.devices.at[i], work->usable.count);
  ru_placement_request *request = &work->requests[rank];
  ru_add_candidates(request, &alone, devices_per_rank(work), &work->usable, work->devices);
  request->wants_cores = work->settings.options.cpu_bind == RUNUP_CPU_BIND_NEAR_DEVICE;
  request->cpus = work->topology->cpus;
  return list ? read_cpus(work, rank, list, &request->cpus) : RUNUP_OK;
}

static runup_status refuse_sharing(const plan *work, int first, int second, int device) {
  int wanted = work->rank_count * devices_per_rank(work);
  ru_text cause = {"RUNUP_DEVICE_MAP gives it to both"};
  if (wanted > work->usable.count)
    RU_FORMAT(cause.text, "The %d ranks want %d devices, and the node has %d", work->rank_count,
              wanted, work->usable.count);
  return ru_fail(RUNUP_ERR_PLACEMENT,
                 "runup: RUNUP_SHARING is refuse, but ranks %d and %d would share device %d (%s). "
                 "%s.",
                 first, second, device, work->devices[device].pci, cause.text);
}

static runup_status count_sharers(plan *work) {
  int first_on[RU_MAX_CANDIDATES] = {0};
  for (int rank = 0; rank < work->rank_count; rank++)
    for (int i = 0; i < work->assignments[rank].device_count; i++) {
      int device = work->assignments[rank].ordinals[i];
      if (++work->loads[device] == 1)
        first_on[device] = rank;
      else if (work->settings.options.sharing == RUNUP_SHARING_REFUSE)
        return refuse_sharing(work, first_on[device], rank, device);
    }
  return RUNUP_OK;
}

static runup_status decide(plan *work, const char *const *cpus) {
  if (work->rank_count * devices_per_rank(work) > RU_PLAN_MAX_RANKS)
    return ru_fail(
        RUNUP_ERR_ARGUMENT, "runup: a plan takes up to %d ranks of %d devices each, not %d.",
        RU_PLAN_MAX_RANKS / devices_per_rank(work), devices_per_rank(work), work->rank_count);
  work->requests = calloc((size_t)work->rank_count, sizeof *work->requests);
  work->assignments = calloc((size_t)work->rank_count, sizeof *work->assignments);
  if (!work->requests || !work->assignments)
    return out_of_memory();
  for (int rank = 0; rank < work->rank_count; rank++) {
    runup_status status = make_request(work, rank, cpus ? cpus[rank] : NULL);
    if (status != RUNUP_OK)
      return status;
  }
  if (!ru_assign(work->topology, work->requests, work->rank_count, work->assignments))
    return out_of_memory();
  if (work->requests[0].wants_cores && ru_cpus_count(&work->assignments[0].cores) == 0)
    return ru_fail(RUNUP_ERR_PLACEMENT,
                   "runup: RUNUP_CPU_BIND is near-device, but the %d ranks have too few CPUs "
                   "between them for one each.",
                   work->rank_count);
  return count_sharers(work);
}

static const ru_cpus *cpus_of(const plan *work, int rank) {
  const ru_placement_request *request = &work->requests[rank];
  return request->wants_cores ? &work->assignments[rank].cores : &request->cpus;
}

static ru_rank_record describe_rank(const plan *work, int rank) {
  const ru_assignment *assignment = &work->assignments[rank];
  const ru_cpus *cpus = cpus_of(work, rank);
  ru_choice choice = choose_alone(work, rank);
  ru_follow_assignment(&choice, assignment);
  int ordinal = choice.devices.at[0];
  const ru_device *device = &work->devices[ordinal];
  ru_rank_record record = {.rank = rank,
                           .local_rank = rank,
                           .local_size = work->rank_count,
                           .host = "node",
                           .local_rank_source = "none",
                           .binding = {ordinal, choice.method, .sharers = work->loads[ordinal]},
                           .device_count = work->usable.count,
                           .device = *device,
                           .locality = ru_locality_of(work->topology, cpus, device->pci, rank),
                           .further_count = assignment->device_count - 1};
  ru_cpus_format(cpus, record.cpus, sizeof record.cpus);
  return record;
}

static void describe_further_devices(plan *work, int rank) {
  const ru_assignment *assignment = &work->assignments[rank];
  for (int i = 1; i < assignment->device_count; i++) {
    int ordinal = assignment->ordinals[i];
    const ru_device *device = &work->devices[ordinal];
    int numa = ru_locality_of(work->topology, cpus_of(work, rank), device->pci, rank).device_numa;
    work->ranks.further[(rank * work->ranks.further_room) + i - 1] =
        (ru_further_device){ordinal, work->loads[ordinal], numa, *device};
  }
}

static runup_status describe(plan *work) {
  ru_rank_list *ranks = &work->ranks;
  work->cpu_lists = malloc((size_t)work->rank_count * sizeof *work->cpu_lists);
  if (!work->cpu_lists ||
      !ru_rank_list_allocate(ranks, work->rank_count, devices_per_rank(work) - 1))
    return out_of_memory();
  ru_hardware_fill(&ranks->hardware->kinds[0], work->topology);
  for (int rank = 0; rank < work->rank_count; rank++) {
    ranks->records[rank] = describe_rank(work, rank);
    ranks->records[rank].locality.hardware_key = ranks->hardware->kinds[0].key;
    describe_further_devices(work, rank);
  }
  ru_rank_list_finish(ranks, work->rank_count);
  for (int rank = 0; rank < work->rank_count; rank++) {
    ru_cpus_format(cpus_of(work, rank), work->cpu_lists[rank], RU_WHOLE_CPU_LIST_SIZE);
    ranks->views[rank].rank.cpus = work->cpu_lists[rank];
  }
  work->view.ranks = ranks->list;
  return RUNUP_OK;
}

runup_status runup_plan_create(const char *topology, int rank_count, const char *const *cpus,
                               runup_plan **made) {
  if (made)
    *made = NULL;
  if (!topology || !made)
    return ru_fail(RUNUP_ERR_ARGUMENT, "runup_plan_create: topology or plan is NULL.");
  if (rank_count < 1 || rank_count > RU_PLAN_MAX_RANKS)
    return ru_fail(RUNUP_ERR_ARGUMENT, "runup: a plan takes 1 to %d ranks, not %d.",
                   RU_PLAN_MAX_RANKS, rank_count);
  plan *work = calloc(1, sizeof *work);
  if (!work)
    return out_of_memory();
  work->rank_count = rank_count;
  runup_status status = read_settings(work);
  if (status == RUNUP_OK)
    status = read_node(work, topology);
  if (status == RUNUP_OK)
    status = decide(work, cpus);
  if (status == RUNUP_OK)
    status = describe(work);
  if (status == RUNUP_OK)
    *made = &work->view;
  else
    runup_plan_destroy(&work->view);
  return status;
}

const ru_topology *runup_tool_node_of(const runup_plan *made) {
  return ((const plan *)made)->topology;
}

void runup_plan_destroy(runup_plan *made) {
  plan *work = (plan *)made;
  if (!work)
    return;
  ru_rank_list_free(&work->ranks);
  ru_topology_free(work->topology);
  free(work->requests);
  free(work->assignments);
  free(work->cpu_lists);
  free(work);
}
