/* Whether a device transfer is safe to try. */
#pragma once

#include "check/results.h"
#include "check/trials/decoy.h"

/* RU_SIDE_RESERVED means that the decoy is installed. `forced` is RUNUP_DEVICE_MPI=require. */
ru_probe_policy ru_policy_for_plain(ru_host_side side, runup_claim claim, bool forced);

/* For any other memory: what plain memory has shown counts for more than what MPI says. */
ru_probe_policy ru_policy_after_plain(ru_host_side side, runup_claim claim, bool forced,
                                      ru_probe_policy plain_policy, runup_verdict plain_verdict);
