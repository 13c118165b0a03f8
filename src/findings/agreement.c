/* How the findings that ranks have raised become one list for the job. */
#include "findings/findings.h"

#include <string.h>

/* Ranks that get one remedy share a message. Numbers are left out of the comparison, since a remedy
 * may name the rank's own device or CPUs. */
static uint64_t cause_of(const ru_finding *finding) {
  uint64_t hash = RU_HASH_START;
  for (const char *letter = finding->text.remedy; *letter; letter++)
    if (!strchr("0123456789,-", *letter))
      hash = ru_hash_bytes(hash, letter, 1);
  return hash;
}

/* ---- The first reduction: which ids were raised ---- */

typedef struct tally {
  runup_severity severity;
  bool causes_differ;
  uint64_t cause;
} tally;

static void merge_tallies(const void *lower_record, void *higher_record, size_t bytes) {
  const tally *lower = lower_record;
  tally *higher = higher_record;
  for (size_t i = 0; i < bytes / sizeof(tally); i++) {
    if (lower[i].severity > higher[i].severity)
      higher[i] = lower[i];
    else if (lower[i].severity == higher[i].severity)
      higher[i].causes_differ |= lower[i].causes_differ || lower[i].cause != higher[i].cause;
  }
}

/* ---- The second: their causes ---- */

static void add_cause(ru_cause_record *group, int size, const ru_cause_record *added) {
  ru_cause_record *to = group;
  while (to < group + size - 1 && to->ranks.count > 0 && to->cause != added->cause)
    to++;
  if (to->ranks.count == 0) {
    *to = *added;
    return;
  }
  to->is_mixed |= added->is_mixed || to->cause != added->cause;
  if (added->text.scheduler != to->text.scheduler) /* not all of the hosts are to blame */
    to->text.scheduler = RU_NO_SCHEDULER;
  to->ranks = ru_rank_set_join(&to->ranks, &added->ranks);
  ru_host_set_add_all(&to->hosts, &added->hosts);
}

/* The records of one id follow each other, in the order of their lowest ranks. */
static void merge_causes(const void *lower_record, void *higher_record, size_t bytes) {
  static ru_cause_record merged[RU_CAUSES_OF_ONE_ID]; /* too large for a small stack */
  const ru_cause_record *lower = lower_record;
  ru_cause_record *higher = higher_record;
  int count = (int)(bytes / sizeof *lower);
  for (int first = 0, size = 0; first < count; first += size) {
    for (size = 1; first + size < count && lower[first + size].id == lower[first].id;)
      size++;
    memcpy(merged, &lower[first], (size_t)size * sizeof *merged);
    for (int i = first; i < first + size && higher[i].ranks.count > 0; i++)
      add_cause(merged, size, &higher[i]);
    memcpy(&higher[first], merged, (size_t)size * sizeof *merged);
  }
}

static void fill_record(ru_cause_record *record, const ru_finding *raised, int rank) {
  record->cause = cause_of(raised);
  record->ranks = ru_rank_set_of(rank);
  record->text = raised->text;
  ru_host_set_add(&record->hosts, raised->text.host);
}

/* ---- Keeping the result ---- */

const ru_finding *ru_next_cause(const ru_findings *findings, ru_finding_id id,
                                const ru_finding *previous) {
  const ru_finding *first = &findings->agreed[id];
  const ru_finding *others = findings->other_causes[id];
  if (!previous)
    return ru_finding_exists(first) ? first : NULL;
  const ru_finding *next = previous == first ? others : previous + 1;
  return next < others + first->other_cause_count ? next : NULL;
}

static void accept(ru_findings *findings, runup_severity severity, const ru_cause_record *record,
                   bool is_first) {
  ru_finding *first = &findings->agreed[record->id];
  ru_finding *agreed =
      is_first ? first : &findings->other_causes[record->id][first->other_cause_count++];
  *agreed = (ru_finding){
      .severity = severity, .ranks = record->ranks, .hosts = record->hosts, .text = record->text};
  if (record->is_mixed)
    RU_APPEND(agreed->text.seen, " Some of these ranks have other causes.");
  if (ru_host_set_count(&record->hosts) <= findings->node_count / 2)
    ru_append_exclusion(record->text.scheduler, &record->hosts, agreed->text.remedy,
                        sizeof agreed->text.remedy);
  findings->raised[record->id].severity = RUNUP_SEVERITY_TRACE;
}

void ru_accept_findings_alone(ru_findings *findings, int rank) {
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++) {
    if (!ru_finding_exists(&findings->raised[id]))
      continue;
    ru_cause_record record = {.id = id};
    fill_record(&record, &findings->raised[id], rank);
    accept(findings, findings->raised[id].severity, &record, true);
  }
}

/* Returns how many records there are, which is the same on all ranks. */
static int lay_out_records(const ru_findings *findings, const tally *tallies, int rank,
                           ru_cause_record *records) {
  int count = 0;
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++) {
    if (tallies[id].severity < RUNUP_SEVERITY_NOTE)
      continue;
    int size = tallies[id].causes_differ ? RU_CAUSES_OF_ONE_ID : 1;
    memset(&records[count], 0, (size_t)size * sizeof *records);
    for (int i = 0; i < size; i++)
      records[count + i].id = id;
    if (findings->raised[id].severity == tallies[id].severity)
      fill_record(&records[count], &findings->raised[id], rank);
    count += size;
  }
  return count;
}

void ru_agree_on_findings(ru_findings *findings, ru_comm job) {
  static ru_cause_record records[RU_MOST_FINDINGS]; /* too large for a stack */
  tally tallies[RU_FINDING_COUNT];
  memset(tallies, 0, sizeof tallies); /* their padding is sent too */
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    if (ru_finding_exists(&findings->raised[id])) {
      tallies[id].severity = findings->raised[id].severity;
      tallies[id].cause = cause_of(&findings->raised[id]);
    }
  ru_comm_merge(job, tallies, sizeof tallies, merge_tallies);
  int count = lay_out_records(findings, tallies, job.rank, records);
  if (count > 0)
    ru_comm_merge(job, records, (size_t)count * sizeof *records, merge_causes);

  if (ru_comm_failure(job)) {
    ru_raise(findings, RU_MPI_FAILED, RUNUP_SEVERITY_ERROR, RU_MPI_FAILED_REMEDY,
             "MPI failed on host memory (%s).", ru_comm_failure(job));
    ru_accept_findings_alone(findings, job.rank);
    return;
  }
  for (int i = 0; i < count; i++)
    if (records[i].ranks.count > 0)
      accept(findings, tallies[records[i].id].severity, &records[i],
             i == 0 || records[i - 1].id != records[i].id);
}
