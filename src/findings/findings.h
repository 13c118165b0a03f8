/* Findings: runup's errors, warnings and notes. Each rank raises its own, and an agreement then
 * gives every rank the same list for the job. */
#pragma once

#include "base/system.h"
#include "base/text.h"
#include "comm/comm.h"
#include "findings/list.h"
#include "findings/rank_set.h"

#include <runup/runup.h>

/* It holds no pointer, so that ranks can send it. */
typedef struct ru_finding_text {
  char step[32];
  char host[RU_HOST_NAME_SIZE];
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE];
} ru_finding_text;

typedef struct ru_finding {
  runup_severity severity; /* below RUNUP_SEVERITY_NOTE: there is no such finding */
  ru_rank_set ranks;
  ru_text ranks_text;
  ru_finding_text text;
} ru_finding;

typedef struct ru_findings {
  const char *step;                    /* that is running */
  ru_finding raised[RU_FINDING_COUNT]; /* by this rank since the last agreement */
  ru_finding agreed[RU_FINDING_COUNT];
  uint64_t printed[RU_FINDING_COUNT]; /* a hash of each message that was printed */
  bool printed_by_hook[RU_FINDING_COUNT];
  ru_finding_text in_transit[RU_FINDING_COUNT]; /* during an agreement; too large for a stack */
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

void ru_raise_out_of_memory(ru_findings *findings);

#define RU_MPI_FAILED_REMEDY "Check that a plain MPI program runs under this launcher line."

bool ru_raised_error(const ru_findings *findings);

/* Collective: one reduction, and one more if any rank raised anything. The text is that of the
 * lowest rank with the highest severity. */
void ru_agree_on_findings(ru_findings *findings, ru_comm job);

/* The same for a rank that has no MPI to agree through. */
void ru_accept_findings_alone(ru_findings *findings, int rank);

/* The agreed error of the earliest phase, or RU_FINDING_COUNT. */
ru_finding_id ru_first_error(const ru_findings *findings);

/* The public struct, which points into `finding`. */
runup_finding ru_finding_view(ru_finding_id id, const ru_finding *finding);

/* The finding as users read it, with no final newline. */
ru_long_text ru_finding_message(const runup_finding *finding);

/* The message, with its newline, of a finding that this rank prints by itself. */
ru_long_text ru_lone_message(ru_finding_id id, runup_severity severity, const char *step, int rank,
                             const char *seen, const char *remedy);

/* The same for an error that it prints as it dies. */
static inline ru_long_text ru_fatal_message(const ru_findings *findings, int rank, ru_finding_id id,
                                            const char *seen, const char *remedy) {
  return ru_lone_message(id, RUNUP_SEVERITY_ERROR, findings->step, rank, seen, remedy);
}
