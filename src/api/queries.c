#include "api/queries.h"

#include "api/own_record.h"
#include "api/own_tools.h"
#include "runtime/kokkos.h"
#include "settings/table.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RESULTS = RU_MEMORY_KINDS * RU_PATH_COUNT };

typedef struct further_devices {
  ru_further_device records[RU_MAX_RANK_DEVICES];
  runup_device views[RU_MAX_RANK_DEVICES];
  const runup_device *list[RU_MAX_RANK_DEVICES + 1];
} further_devices;

typedef struct listed_finding {
  runup_finding view; /* first, so that a pointer to it also points to the whole */
  ru_finding copy;
  ru_finding_lists lists;
} listed_finding;

typedef struct snapshot {
  struct snapshot *older;
  runup_info info;
  ru_rank_record record;
  ru_rank_view self;
  further_devices *further; /* NULL with at most one device */
  ru_mpi_library mpi;
  char gpu_runtime[64];
  char kokkos_version[16];
  char reason[RU_SENTENCES_SIZE];
  runup_step steps[RU_STEP_COUNT];
  const runup_step *step_list[RU_STEP_COUNT + 1];
  struct {
    runup_result view;
    ru_text cause;
  } results[MAX_RESULTS];
  const runup_result *result_list[MAX_RESULTS + 1];
  const runup_finding *finding_list[RU_MOST_FINDINGS + 1];
  listed_finding findings[];
} snapshot;

static const runup_device *const no_devices[] = {NULL};
static const runup_rank unknown_rank = {.rank = -1,
                                        .local_rank = -1,
                                        .local_size = -1,
                                        .node = -1,
                                        .host = "",
                                        .cpus = "",
                                        .local_rank_source = "",
                                        .binding = "none",
                                        .planning = "none",
                                        .numa = -1,
                                        .cores = "",
                                        .network_card = "",
                                        .devices = no_devices,
                                        .memory_domains = "",
                                        .card_variables = ""};
static const runup_result *const no_results[] = {NULL};
static const runup_finding *const no_findings[] = {NULL};
static const runup_step *const no_steps[] = {NULL};

static const runup_info before_init = {.version = RUNUP_VERSION_STRING,
                                       .backend = RU_BACKEND_NAME,
                                       .compiler = RU_COMPILER,
                                       .gpu_runtime = "",
                                       .kokkos_version = "",
                                       .mpi_library = "",
                                       .mpi_version = "",
                                       .thread_level_name = "",
                                       .order_name = "",
                                       .self = &unknown_rank,
                                       .claim_name = "none",
                                       .device_mpi_name = "untested",
                                       .device_mpi_reason = "runup is not started",
                                       .results = no_results,
                                       .findings = no_findings,
                                       .steps = no_steps};

/* Room for one snapshot, in case calloc fails. It costs nothing until it is used. */
static union {
  snapshot copy;
  char room[sizeof(snapshot) + RU_MOST_FINDINGS * sizeof(listed_finding)];
} reserve;

static snapshot *newest;
static const runup_info *_Atomic published = &before_init;
static atomic_uint capabilities;

int runup_has(runup_capability capability) {
  return (unsigned)capability < 32 && (capabilities >> capability & 1U);
}

const runup_info *runup_query(void) {
  return published;
}

const ru_host_set *runup_tool_hosts_of(const runup_finding *finding) {
  return &((const listed_finding *)finding)->copy.hosts;
}

const runup_setting *runup_setting_at(int index) {
  const ru_setting *setting = ru_setting_at(index);
  return setting ? &setting->about : NULL;
}

static bool lists_memory(const runup_result *const *results, runup_memory memory) {
  while (*results && (*results)->memory != memory)
    results++;
  return *results != NULL;
}

runup_verdict runup_verdict_of(runup_memory memory, runup_operation operation, runup_route route) {
  const runup_result *const *results = runup_query()->results;
  if (memory == RUNUP_MEMORY_PROGRAM && !lists_memory(results, memory))
    memory = RUNUP_MEMORY_PLAIN; /* the program has no allocator */
  for (const runup_result *const *result = results; *result; result++)
    if ((*result)->memory == memory && (*result)->operation == operation &&
        (*result)->route == route)
      return (*result)->verdict;
  return RUNUP_UNTESTED;
}

static void copy_results(snapshot *copy, const ru_check_results *results) {
  int count = 0;
  for (runup_memory memory = 0; memory < (runup_memory)RU_MEMORY_KINDS; memory++) {
    for (int path = 0; path < RU_PATH_COUNT; path++) {
      if (!ru_result_is_listed(results, memory, path))
        continue;
      copy->results[count].view =
          ru_result_view(results, memory, path, &copy->results[count].cause);
      copy->result_list[count] = &copy->results[count].view;
      count++;
    }
  }
}

static void copy_findings(snapshot *copy, const ru_findings *findings) {
  int count = 0;
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    for (const ru_finding *each = NULL; (each = ru_next_cause(findings, id, each)); count++) {
      listed_finding *listed = &copy->findings[count];
      listed->copy = *each;
      listed->view = ru_finding_view(id, &listed->copy, &listed->lists);
      copy->finding_list[count] = &listed->view;
    }
}

/* Without memory, the rank's list has only its first device. */
static void copy_further_devices(snapshot *copy, const ru_job *job) {
  further_devices *further = copy->record.further_count > 0 ? malloc(sizeof *further) : NULL;
  if (!further)
    return;
  for (int i = 0; i < copy->record.further_count; i++)
    further->records[i] = ru_own_further_device(job, i + 1);
  ru_rank_view_add_further(&copy->self, &copy->record, further->records, further->views,
                           further->list);
  copy->further = further;
}

static void copy_job(snapshot *copy, const ru_job *job, bool started) {
  const ru_check_results *results = &job->results;
  copy->record = ru_own_record(job);
  ru_rank_view_fill(&copy->self, &copy->record);
  copy_further_devices(copy, job);
  copy->mpi = job->mpi;
  RU_FORMAT(copy->gpu_runtime, "%s", job->devices.versions);
  if (ru_kokkos.version > 0)
    RU_FORMAT(copy->kokkos_version, "%d.%d.%d", ru_kokkos.version / 10000,
              ru_kokkos.version / 100 % 100, ru_kokkos.version % 100);
  RU_FORMAT_PRINTABLE(copy->reason, "%s",
                      results->reason[0] ? results->reason : "start-up failed before the check");
  for (ru_step step = 0; step < RU_STEP_COUNT; step++) {
    copy->steps[step] = (runup_step){ru_step_names[step], job->step_seconds[step]};
    copy->step_list[step] = &copy->steps[step];
  }
  copy_results(copy, results);
  copy_findings(copy, &job->findings);

  runup_info *info = &copy->info;
  *info = before_init;
  info->started = started;
  info->gpu_runtime = copy->gpu_runtime;
  info->kokkos_version = copy->kokkos_version;
  info->mpi_library = copy->mpi.name;
  info->mpi_version = copy->mpi.version;
  info->thread_level = job->thread_level;
  info->thread_level_name = ru_thread_level_name(job->thread_level);
  info->order = job->order;
  info->order_name = ru_order_name(job->order);
  info->size = job->comm.size;
  info->node_count = job->node.ring.count;
  info->self = &copy->self.rank;
  info->claim = results->claim;
  info->claim_name = ru_claim_names[results->claim];
  info->device_mpi = results->verdict;
  info->device_mpi_name = ru_verdict_names[results->verdict];
  info->device_mpi_reason = copy->reason;
  info->results = copy->result_list;
  info->findings = copy->finding_list;
  info->steps = copy->step_list;
}

void ru_snapshot_publish(const ru_job *job, bool started) {
  size_t finding_count = 0;
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    for (const ru_finding *each = NULL; (each = ru_next_cause(&job->findings, id, each));)
      finding_count++;
  capabilities = started ? job->capabilities : 0;
  snapshot *copy = calloc(1, sizeof *copy + finding_count * sizeof copy->findings[0]);
  if (!copy && !reserve.copy.info.self)
    copy = &reserve.copy;
  if (!copy)
    return; /* runup_has is right, and the other queries keep their safe older answers */
  copy_job(copy, job, started);
  copy->older = newest;
  newest = copy;
  published = &copy->info;
}

void ru_snapshots_free(void) {
  capabilities = 0;
  published = &before_init;
  while (newest) {
    snapshot *older = newest->older;
    free(newest->further);
    if (newest == &reserve.copy)
      memset(&reserve, 0, sizeof reserve);
    else
      free(newest);
    newest = older;
  }
}
