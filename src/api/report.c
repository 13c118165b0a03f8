#include "api/report.h"

#include "api/own_record.h"
#include "findings/log.h"
#include "report/text_report.h"

#include <fcntl.h>
#include <string.h>

static const runup_rank *const no_ranks[] = {NULL};
static const runup_level *const no_levels[] = {NULL};
static const runup_network unknown_network = {"unknown", no_levels};

runup_status ru_job_network(ru_job *job, const runup_network **network) {
  runup_status status = RUNUP_OK;
  if (!job->network.view.source)
    status = ru_survey_network(job->comm, &job->launch, &job->network);
  *network = status == RUNUP_OK ? &job->network.view : &unknown_network;
  return status;
}

runup_status runup_survey_network(const runup_network **network) {
  const runup_network *unwanted = NULL;
  if (!network)
    network = &unwanted; /* the other ranks still need this one's position */
  *network = &unknown_network;
  ru_job *job = ru_job_for_collective("runup_survey_network", true);
  return job ? ru_job_network(job, network) : RUNUP_ERR_STATE;
}

/* The list has room for one rank more than it holds, which serves to send this rank's. */
static void gather_further_devices(ru_job *job, ru_comm comm) {
  ru_rank_list *gathered = &job->gathered;
  size_t room = (size_t)gathered->further_room;
  ru_further_device *own = &gathered->further[comm.rank == 0 ? (size_t)comm.size * room : 0];
  for (int place = 1; place < ru_device_count_of(&job->placement); place++)
    own[place - 1] = ru_own_further_device(job, place);
  ru_comm_gather(comm, own, gathered->further, room * sizeof *own);
}

static runup_status gather(ru_job *job, const runup_rank *const **ranks) {
  ru_rank_list *gathered = &job->gathered;
  ru_comm comm = ru_comm_or_alone(job->comm);
  int count = comm.rank == 0 ? comm.size : 0;
  ru_rank_list_free(gathered);
  int own_count = ru_device_count_of(&job->placement);
  int room = ru_largest(comm, own_count > 1 ? own_count - 1 : 0);
  bool allocated = ru_rank_list_allocate(gathered, count, room);
  if (!ru_all(comm, allocated) || !allocated)
    return ru_fail(RUNUP_ERR_MEMORY, "runup: no host memory for the records of %d ranks.",
                   comm.size);

  if (job->placement.survey.ranks)
    ru_survey_node(&job->placement, &job->node, true);
  ru_hardware *kinds = gathered->hardware->kinds;
  ru_hardware_fill(&kinds[0],
                   job->placement.topology.loaded); /* one rank of each node has a topology */
  ru_comm_merge(comm, kinds, sizeof gathered->hardware->kinds, ru_merge_hardware_kinds);
  ru_rank_record own = ru_own_record(job);
  ru_comm_gather(comm, &own, gathered->records, sizeof own);
  if (room > 0)
    gather_further_devices(job, comm);
  if (comm.size > 1 && ru_comm_failure(comm))
    return ru_fail(RUNUP_ERR_MPI, "runup: the ranks cannot be gathered (%s).",
                   ru_comm_failure(comm));
  ru_rank_list_finish(gathered, count);
  *ranks = gathered->list;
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

static void log_line(const char *line, void *options) {
  const runup_options *to = options;
  ru_log(to->log, to->log_context, RUNUP_SEVERITY_INFO, line);
}

runup_status ru_report_job(ru_job *job, runup_report_level level, runup_log_fn log, void *context) {
  if (level < RUNUP_REPORT_SUMMARY)
    return RUNUP_OK;
  const runup_network *network = NULL;
  const runup_rank *const *ranks = no_ranks;
  runup_status status = ru_job_network(job, &network);
  if (status == RUNUP_OK && level == RUNUP_REPORT_RANKS)
    status = gather(job, &ranks);
  if (job->comm.rank == 0)
    ru_write_report(runup_query(), network, ranks, RU_SHOW_DEVICE_BUFFERS | RU_SHOW_DETAILS,
                    (ru_line_sink){log_line, &(runup_options){.log = log, .log_context = context}});
  return status;
}

/* Rank 0 has printed its own. These may concern only other ranks, of which a few print. */
static void print_own_findings(const ru_job *job) {
  static const ru_finding_id ids[] = {RU_TOO_FEW_DEVICES, RU_MEMORY_BIND_FAILED,
                                      RU_NIC_BIND_FAILED};
  const runup_options *options = &job->settings.options;
  int rank = ru_job_rank(job);
  for (int i = 0; i < RU_COUNT(ids) && ru_is_sampled_rank(rank, job->launch.size); i++) {
    const ru_finding *finding = &job->findings.agreed[ids[i]];
    int notice = -1;
    if (!ru_finding_exists(finding) ||
        !ru_is_first_on_node(job->sibling_key, ru_finding_kinds[ids[i]].name, &notice))
      continue;
    if (notice >= 0) /* the node's other ranks must find it when this one has become its program */
      fcntl(notice, F_SETFD, 0);
    if (!job->findings.printed[ids[i]])
      ru_log(options->log, options->log_context, finding->severity,
             ru_agreed_message(ids[i], finding).text);
  }
}

void ru_report_choice(const ru_job *job) {
  const runup_options *options = &job->settings.options;
  if (options->report != RUNUP_REPORT_OFF)
    print_own_findings(job);
  if (options->report == RUNUP_REPORT_RANKS ||
      (options->report == RUNUP_REPORT_SUMMARY && ru_job_rank(job) == 0))
    ru_write_rank(runup_query()->self, (ru_line_sink){log_line, (void *)options});
}

runup_status runup_report(runup_report_level level, runup_log_fn log, void *context) {
  ru_job *job = ru_job_for_collective("runup_report", true);
  if (!job)
    return RUNUP_ERR_STATE;
  /* A rank with a bad level takes part all the same, so that every rank fails alike. */
  if (!ru_common_bits(job->comm, (unsigned)level <= RUNUP_REPORT_RANKS ? 1U << level : 0))
    return ru_fail(RUNUP_ERR_ARGUMENT,
                   "runup_report: all ranks must pass the same report level; this one passed %d.",
                   (int)level);
  runup_status status = ru_report_job(job, level, log, context);
  if (job->comm.rank != 0 || level == RUNUP_REPORT_OFF)
    return status;
  for (const runup_finding *const *finding = runup_query()->findings; *finding; finding++)
    ru_log(log, context, (*finding)->severity, ru_finding_message(*finding).text);
  return status;
}
