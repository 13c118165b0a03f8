/* Findings: runup's errors, warnings and notes. Each rank raises its own, and an agreement then
 * gives every rank the same list for the job. */
#pragma once

#include "base/system.h"
#include "base/text.h"
#include "comm/comm.h"
#include "findings/exclusion.h"
#include "findings/list.h"
#include "findings/message.h"
#include "findings/rank_set.h"

#include <runup/runup.h>

/* It holds no pointer, so that ranks can send it. */
typedef struct ru_finding_text {
  char step[32];
  char host[RU_HOST_NAME_SIZE];
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE];
  ru_scheduler scheduler; /* to be told to avoid the hosts, if the fault may be theirs */
} ru_finding_text;

typedef struct ru_finding {
  runup_severity severity; /* below RUNUP_SEVERITY_NOTE: there is no such finding */
  ru_rank_set ranks;
  ru_host_set hosts;
  ru_finding_text text;
  int other_cause_count; /* of an agreed finding; they are in ru_findings */
} ru_finding;

/* Ranks that raise one id with different remedies have different causes, which stay apart. There is
 * room for so many of one id, and any more join the last. */
enum { RU_CAUSES_OF_ONE_ID = 3, RU_MOST_FINDINGS = RU_CAUSES_OF_ONE_ID * RU_FINDING_COUNT };

/* One cause, as ranks merge it. It is empty while it has no ranks. */
typedef struct ru_cause_record {
  ru_finding_id id;
  uint64_t cause;
  bool is_mixed; /* causes that found no room have joined it */
  ru_rank_set ranks;
  ru_host_set hosts;
  ru_finding_text text;
} ru_cause_record;

typedef struct ru_findings {
  const char *step;                    /* that is running */
  int node_count;                      /* of the job; 0 until it is known */
  ru_finding raised[RU_FINDING_COUNT]; /* by this rank since the last agreement */
  ru_finding agreed[RU_FINDING_COUNT];
  ru_finding other_causes[RU_FINDING_COUNT][RU_CAUSES_OF_ONE_ID - 1];
  uint64_t printed[RU_FINDING_COUNT]; /* a hash of each message that was printed */
  bool printed_by_hook[RU_FINDING_COUNT];
} ru_findings;

/* The rows of list.h. */
typedef struct ru_finding_kind {
  const char *name;
  ru_phase phase;
  runup_status status;
} ru_finding_kind;
extern const ru_finding_kind ru_finding_kinds[RU_FINDING_COUNT];

static inline bool ru_finding_exists(const ru_finding *finding) {
  return finding->severity >= RUNUP_SEVERITY_NOTE;
}

/* The format gives what was seen, and the remedy may be NULL. Of two findings with one id, the
 * first of the higher severity stays. */
void ru_raise(ru_findings *findings, ru_finding_id id, runup_severity severity, const char *remedy,
              const char *format, ...) RU_PRINTF(5, 6);

/* If this rank has raised the finding, its hardware may be the cause. Unless most nodes say so, the
 * remedy gets the scheduler's option that excludes them. */
void ru_blame_host(ru_findings *findings, ru_finding_id id);

void ru_raise_out_of_memory(ru_findings *findings);

#define RU_MPI_FAILED_REMEDY "Check that a plain MPI program runs under this launcher line."

bool ru_raised_error(const ru_findings *findings);

/* Collective: one reduction, and one more if any rank raised anything. Only the ranks with the
 * highest severity count, and each cause has the text of its lowest rank. */
void ru_agree_on_findings(ru_findings *findings, ru_comm job);

/* The same for a rank that has no MPI to agree through. */
void ru_accept_findings_alone(ru_findings *findings, int rank);

/* The agreed finding with this id for `previous` NULL, and then each of its other causes. NULL
 * after the last. */
const ru_finding *ru_next_cause(const ru_findings *findings, ru_finding_id id,
                                const ru_finding *previous);

/* The agreed error of the earliest phase, or RU_FINDING_COUNT. */
ru_finding_id ru_first_error(const ru_findings *findings);

typedef struct ru_finding_lists {
  ru_text ranks, hosts;
} ru_finding_lists;

/* The public struct. It points into `finding`, and into `lists`, which this fills. */
runup_finding ru_finding_view(ru_finding_id id, const ru_finding *finding, ru_finding_lists *lists);

ru_long_text ru_agreed_message(ru_finding_id id, const ru_finding *finding);

/* The message, with its newline, of a finding that this rank prints by itself. */
ru_long_text ru_lone_message(ru_finding_id id, runup_severity severity, const char *step, int rank,
                             const char *seen, const char *remedy);

/* The same for an error that it prints as it dies. */
static inline ru_long_text ru_fatal_message(const ru_findings *findings, int rank, ru_finding_id id,
                                            const char *seen, const char *remedy) {
  return ru_lone_message(id, RUNUP_SEVERITY_ERROR, findings->step, rank, seen, remedy);
}
