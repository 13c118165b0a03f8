#include "report/ranks.h"

#include "network/network.h"
#include "placement/planning.h"
#include "report/hardware_kinds.h"
#include "report/log.h"
#include "report/record.h"
#include "report/text_report.h"
#include "startup/lifecycle.h"
#include "util/agree.h"

#include <stdlib.h>

static const runup_rank *const no_ranks[] = {NULL};

static struct {
  ru_rank_record *records;
  ru_rank_view *views;
  const runup_rank **list;
  ru_hardware_kinds *hardware;
} gathered;

void ru_gathered_ranks_free(void) {
  free(gathered.records);
  free(gathered.views);
  free((void *)gathered.list);
  free(gathered.hardware);
  gathered.hardware = NULL;
  gathered.records = NULL;
  gathered.views = NULL;
  gathered.list = NULL;
}

static runup_status gather(ru_job *job, const runup_rank *const **ranks) {
  ru_group group = job->group.size > 0 ? job->group : (ru_group){.size = 1};
  size_t count = group.rank == 0 ? (size_t)group.size : 0;
  *ranks = no_ranks;
  ru_gathered_ranks_free();
  gathered.records = calloc(count + 1, sizeof(ru_rank_record));
  gathered.views = calloc(count + 1, sizeof(ru_rank_view));
  gathered.list = calloc(count + 1, sizeof(const runup_rank *));
  gathered.hardware = calloc(1, sizeof *gathered.hardware);
  bool allocated = gathered.records && gathered.views && gathered.list && gathered.hardware;
  if (!ru_all(group, allocated) || !allocated)
    return ru_fail(RUNUP_ERR_MEMORY, "runup: no host memory for the records of %d ranks.",
                   group.size);

  if (job->node.formed)
    ru_survey_node(job, true);
  ru_hardware_kinds_collect(gathered.hardware, group, job->placement.layout);
  ru_rank_record own;
  ru_rank_record_fill(&own, job);
  ru_comm_gather(group, &own, gathered.records, sizeof own);
  if (group.size > 1 && ru_comm_failure())
    return ru_fail(RUNUP_ERR_MPI, "runup: the ranks cannot be gathered (%s).", ru_comm_failure());
  for (size_t i = 0; i < count; i++) {
    ru_rank_view_fill(&gathered.views[i], &gathered.records[i]);
    gathered.views[i].rank.hardware =
        ru_hardware_kinds_find(gathered.hardware, gathered.records[i].site.hardware_key);
    gathered.list[i] = &gathered.views[i].rank;
  }
  *ranks = gathered.list;
  return RUNUP_OK;
}

runup_status runup_gather_ranks(const runup_rank *const **ranks) {
  const runup_rank *const *unwanted = NULL;
  if (!ranks)
    ranks = &unwanted; /* the other ranks still need this one's record */
  *ranks = no_ranks;
  ru_job *job = ru_job_for_collective("runup_gather_ranks", true);
  return job ? gather(job, ranks) : RUNUP_ERR_STATE;
}

runup_status ru_report_job(ru_job *job, runup_report_level level, runup_log_fn log, void *context) {
  if (level < RUNUP_REPORT_SUMMARY)
    return RUNUP_OK;
  const runup_network *network = NULL;
  const runup_rank *const *ranks = no_ranks;
  runup_status status = ru_survey_network(job, &network);
  if (status == RUNUP_OK && level == RUNUP_REPORT_RANKS)
    status = gather(job, &ranks);
  if (job->group.rank == 0)
    ru_write_report(runup_query(), network, ranks, log, context);
  return status;
}

runup_status runup_report(runup_report_level level, runup_log_fn log, void *context) {
  ru_job *job = ru_job_for_collective("runup_report", true);
  if (!job)
    return RUNUP_ERR_STATE;
  /* A rank with a bad level takes part all the same, so that every rank fails alike. */
  if (!ru_common_bits(job->group, (unsigned)level <= RUNUP_REPORT_RANKS ? 1U << level : 0))
    return ru_fail(RUNUP_ERR_ARGUMENT,
                   "runup_report: all ranks must pass the same report level; this one passed %d.",
                   (int)level);
  runup_status status = ru_report_job(job, level, log, context);
  if (job->group.rank != 0 || level == RUNUP_REPORT_OFF)
    return status;
  for (const runup_finding *const *finding = runup_query()->findings; *finding; finding++) {
    char message[RU_MESSAGE_SIZE];
    ru_finding_message(*finding, message);
    ru_log(log, context, (*finding)->severity, message);
  }
  return status;
}
