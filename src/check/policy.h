/* Whether a device transfer is safe to try. */
#pragma once

#include "check/answers.h"
#include "check/decoy.h"

/* RU_SIDE_RESERVED stands for a decoy that is laid. */
ru_decision ru_decide(ru_host_side side, runup_claim claim, bool forced);

/* For any other memory: what plain memory has shown counts for more than what MPI says. */
ru_decision ru_decide_after_plain(ru_host_side side, runup_claim claim, bool forced,
                                  ru_decision plain_decision, runup_verdict plain_verdict);
