/* runup_plan_create: the decision of a live job, for a node that is only a file. */
#include "placement/planner.h"
#include "report/record.h"
#include "startup/lifecycle.h"
#include "topology/topology.h"

#include <stdlib.h>

typedef struct plan {
  runup_plan view; /* first, so that the caller's pointer is this one's */
  ru_hardware hardware;
  ru_hardware_view hardware_view;
  ru_rank_record *records;
  ru_rank_view *views;
  const runup_rank **list;
} plan;

/* What is needed only on the way. */
typedef struct draft {
  ru_settings settings;
  ru_findings findings;
  ru_layout *layout;
  int rank_count, device_count;
  const ru_part *devices[RU_MAX_OFFERS]; /* by ordinal; partitions repeat their GPU */
  ru_bid *bids;
  ru_answer *answers;
} draft;

static runup_status out_of_memory(void) {
  return ru_fail(RUNUP_ERR_MEMORY, "runup: no host memory for the plan.");
}

static runup_status read_settings(draft *work) {
  ru_settings_read(&work->settings, NULL, ru_environ(), true, &work->findings);
  const ru_finding *bad = &work->findings.raised[RU_BAD_SETTING];
  if (ru_finding_exists(bad))
    return ru_fail(RUNUP_ERR_SETTING, "runup: %s %s", bad->words.seen, bad->words.remedy);
  return RUNUP_OK;
}

static runup_status read_node(draft *work, const char *topology) {
  const char *problem = NULL;
  char name[256];
  RU_FORMAT(name, "%s", topology);
  ru_make_printable(name);
  work->layout = ru_topology_load(topology, &problem);
  if (!work->layout)
    return ru_fail(RUNUP_ERR_ARGUMENT, "runup: cannot use \"%s\": %s.", name, problem);
  for (int g = 0; g < work->layout->gpu_count; g++)
    for (int part = 0; part < work->layout->gpus[g].partitions; part++) {
      if (work->device_count == RU_MAX_OFFERS)
        return ru_fail(RUNUP_ERR_PLACEMENT, "runup: \"%s\" has over %d devices, runup's limit.",
                       name, RU_MAX_OFFERS);
      work->devices[work->device_count++] = &work->layout->gpus[g];
    }
  if (work->device_count == 0)
    return ru_fail(RUNUP_ERR_DEVICE,
                   "runup: \"%s\" lists no NVIDIA or AMD GPU. Record it on a GPU node, with its "
                   "I/O devices.",
                   name);
  return RUNUP_OK;
}

static runup_status read_cpus(const draft *work, int rank, const char *list, ru_cpus *cpus) {
  char problem[RU_CPU_LIST_SIZE + 64] = "";
  const char *bad_syntax = ru_cpus_parse(list, cpus);
  RU_FORMAT(problem, "%s", bad_syntax ? bad_syntax : "");
  RU_EACH_CPU(cpu, cpus) {
    if (problem[0] || ru_cpus_has(&work->layout->cpus, cpu))
      continue;
    char known[RU_CPU_LIST_SIZE];
    ru_cpus_format(&work->layout->cpus, known, sizeof known);
    RU_FORMAT(problem, "the node has no CPU %d, only %s", cpu, known);
  }
  if (!problem[0])
    return RUNUP_OK;
  char quoted[64];
  RU_FORMAT(quoted, "%.*s", RU_QUOTE(ru_trim(list)));
  ru_make_printable(quoted);
  return ru_fail(RUNUP_ERR_ARGUMENT, "runup: the CPU list \"%s\" of rank %d is bad: %s.", quoted,
                 rank, problem);
}

static runup_status make_bid(const draft *work, int rank, const char *list) {
  const ru_ordinals *map = &work->settings.device_map;
  int mapped = map->count > 0 ? map->at[rank % map->count] : -1;
  if (mapped >= work->device_count)
    return ru_fail(RUNUP_ERR_PLACEMENT,
                   "runup: device %d is named by RUNUP_DEVICE_MAP, but the node has only %d.",
                   mapped, work->device_count);
  ru_bid *bid = &work->bids[rank];
  bid->wants_cores = work->settings.options.cpu_bind == RUNUP_CPU_BIND_NEAR_DEVICE;
  for (int ordinal = 0; ordinal < work->device_count; ordinal++) {
    if (mapped >= 0 && ordinal != mapped)
      continue;
    ru_offer *offer = &bid->offers[bid->offer_count++];
    *offer = (ru_offer){.identity = (uint64_t)ordinal, .ordinal = ordinal};
    RU_FORMAT(offer->pci, "%s", work->devices[ordinal]->pci);
  }
  bid->cpus = work->layout->cpus;
  return list ? read_cpus(work, rank, list, &bid->cpus) : RUNUP_OK;
}

static runup_status decide(draft *work, const char *const *cpus) {
  work->bids = calloc((size_t)work->rank_count, sizeof *work->bids);
  work->answers = calloc((size_t)work->rank_count, sizeof *work->answers);
  if (!work->bids || !work->answers)
    return out_of_memory();
  for (int rank = 0; rank < work->rank_count; rank++) {
    runup_status status = make_bid(work, rank, cpus ? cpus[rank] : NULL);
    if (status != RUNUP_OK)
      return status;
  }
  if (!ru_answer_bids(work->layout, work->bids, work->rank_count, work->answers))
    return out_of_memory();
  if (work->bids[0].wants_cores && ru_cpus_count(&work->answers[0].cores) == 0)
    return ru_fail(RUNUP_ERR_PLACEMENT,
                   "runup: RUNUP_CPU_BIND is near-device, but the %d ranks have too few CPUs "
                   "between them for one each.",
                   work->rank_count);
  return RUNUP_OK;
}

static void describe_rank(ru_rank_record *record, const draft *work, int rank) {
  const ru_answer *answer = &work->answers[rank];
  const ru_cpus *cpus = work->bids[rank].wants_cores ? &answer->cores : &work->bids[rank].cpus;
  const ru_part *gpu = work->devices[answer->ordinal];
  *record = (ru_rank_record){.rank = rank,
                             .local_rank = rank,
                             .local_size = work->rank_count,
                             .host = "node",
                             .local_rank_source = "none",
                             .device_count = work->device_count,
                             .site = ru_site_of(work->layout, cpus, gpu->pci, rank)};
  record->binding.ordinal = answer->ordinal;
  ru_binding_method unmapped =
      answer->ordinal == rank % work->device_count ? RU_BY_LOCAL_RANK : RU_BY_PLAN;
  record->binding.method = work->settings.device_map.count > 0 ? RU_BY_MAP : unmapped;
  record->binding.sharers = answer->sharers;
  ru_cpus_format(cpus, record->cpus, sizeof record->cpus);
  RU_FORMAT(record->device.pci, "%s", gpu->pci);
  RU_FORMAT(record->device.name, "%s", gpu->name);
}

static runup_status describe(plan *result, const draft *work) {
  size_t count = (size_t)work->rank_count;
  result->records = calloc(count, sizeof *result->records);
  result->views = calloc(count, sizeof *result->views);
  result->list = (const runup_rank **)calloc(count + 1, sizeof(const runup_rank *));
  if (!result->records || !result->views || !result->list)
    return out_of_memory();
  ru_hardware_fill(&result->hardware, work->layout);
  ru_hardware_view_fill(&result->hardware_view, &result->hardware);
  for (int rank = 0; rank < work->rank_count; rank++) {
    describe_rank(&result->records[rank], work, rank);
    ru_rank_view_fill(&result->views[rank], &result->records[rank]);
    result->views[rank].rank.hardware = &result->hardware_view.hardware;
    result->list[rank] = &result->views[rank].rank;
  }
  result->view.ranks = result->list;
  return RUNUP_OK;
}

static runup_status work_out(plan *result, draft *work, const char *topology,
                             const char *const *cpus) {
  runup_status status = read_settings(work);
  if (status == RUNUP_OK)
    status = read_node(work, topology);
  if (status == RUNUP_OK)
    status = decide(work, cpus);
  if (status == RUNUP_OK)
    status = describe(result, work);
  ru_layout_free(work->layout);
  free(work->bids);
  free(work->answers);
  return status;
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
  plan *result = calloc(1, sizeof *result);
  draft *work = calloc(1, sizeof *work);
  if (work)
    work->rank_count = rank_count;
  runup_status status = result && work ? work_out(result, work, topology, cpus) : out_of_memory();
  free(work);
  if (status == RUNUP_OK)
    *made = (runup_plan *)result;
  else
    runup_plan_destroy((runup_plan *)result);
  return status;
}

void runup_plan_destroy(runup_plan *made) {
  plan *result = (plan *)made;
  if (!result)
    return;
  free(result->records);
  free(result->views);
  free((void *)result->list);
  free(result);
}
