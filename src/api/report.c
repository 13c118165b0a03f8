/* The reports: every rank's record, the job's place in the network, and the text. */
#include "api/lifecycle.h"

#include "findings/log.h"
#include "report/text_report.h"

#include <string.h>

static const runup_rank *const no_ranks[] = {NULL};
static const runup_level *const no_levels[] = {NULL};
static const runup_network unknown_network = {"unknown", no_levels};

ru_rank_record ru_own_record(const ru_job *job) {
  const ru_placement *placement = &job->placement;
  const ru_node *node = &job->node;
  bool has_node = node->comm.size > 0;
  bool has_device = placement->binding.ordinal >= 0;
  ru_rank_record record;
  memset(&record, 0, sizeof record); /* its padding is sent too */
  record.rank = ru_job_rank(job);
  record.local_rank = has_node ? node->comm.rank : job->launch.local_rank;
  record.local_size = has_node ? node->comm.size : job->launch.local_size;
  record.node = has_node ? node->ring.index : -1;
  ru_host_name(record.host);
  ru_cpus_format(&placement->affinity.given, record.cpus, sizeof record.cpus);
  const char *otherwise = RUNUP_HAVE_MPI ? "MPI" : "none";
  RU_FORMAT(record.local_rank_source, "%s",
            placement->binding.by_launcher ? job->launch.variable : otherwise);
  record.binding = placement->binding;
  record.device_count = job->devices.count;
  if (has_device)
    record.device = job->devices.at[placement->binding.ordinal];
  record.locality = placement->allocated ? placement->localities[node->comm.rank]
                                         : ru_locality_of(NULL, NULL, "", 0);
  record.locality.far = record.locality.far && has_device; /* an optional GPU may be given up */
  return record;
}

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

static runup_status gather(ru_job *job, const runup_rank *const **ranks) {
  ru_rank_list *gathered = &job->gathered;
  ru_comm comm = ru_comm_or_alone(job->comm);
  int count = comm.rank == 0 ? comm.size : 0;
  ru_rank_list_free(gathered);
  bool allocated = ru_rank_list_allocate(gathered, count);
  if (!ru_all(comm, allocated) || !allocated)
    return ru_fail(RUNUP_ERR_MEMORY, "runup: no host memory for the records of %d ranks.",
                   comm.size);

  if (job->placement.allocated)
    ru_survey_node(&job->placement, &job->node, true);
  ru_hardware *kinds = gathered->hardware->kinds;
  ru_hardware_fill(&kinds[0], job->placement.topology); /* one rank of each node has a topology */
  ru_comm_merge(comm, kinds, sizeof gathered->hardware->kinds, ru_merge_hardware_kinds);
  ru_rank_record own = ru_own_record(job);
  ru_comm_gather(comm, &own, gathered->records, sizeof own);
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

runup_status ru_report_job(ru_job *job, runup_report_level level, runup_log_fn log, void *context) {
  if (level < RUNUP_REPORT_SUMMARY)
    return RUNUP_OK;
  const runup_network *network = NULL;
  const runup_rank *const *ranks = no_ranks;
  runup_status status = ru_job_network(job, &network);
  if (status == RUNUP_OK && level == RUNUP_REPORT_RANKS)
    status = gather(job, &ranks);
  if (job->comm.rank == 0)
    ru_write_report(runup_query(), network, ranks, log, context);
  return status;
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
