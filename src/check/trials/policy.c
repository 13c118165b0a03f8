#include "check/trials/policy.h"

ru_probe_policy ru_policy_for_plain(ru_host_side side, runup_claim claim, bool forced) {
  if (side == RU_SIDE_RESERVED || claim == RUNUP_CLAIM_YES)
    return RU_TRY;
  if (forced)
    return side == RU_SIDE_CLOSED ? RU_TRY : RU_TRY_MAY_BE_SLOW;
  /* On unpinnable memory a plain MPI passes small messages, and may abort on a large one. */
  if (side == RU_SIDE_ACCESSIBLE && claim == RUNUP_CLAIM_NONE)
    return RU_TRY_MAY_BE_SLOW;
  return claim == RUNUP_CLAIM_NO ? RU_UNSUPPORTED : RU_TOO_RISKY;
}

ru_probe_policy ru_policy_after_plain(ru_host_side side, runup_claim claim, bool forced,
                                      ru_probe_policy plain_policy, runup_verdict plain_verdict) {
  /* Plain memory has failed, so even a forced check has no reason to risk a crash. */
  if (plain_verdict == RUNUP_BROKEN)
    return ru_policy_for_plain(side, RUNUP_CLAIM_NO, forced && side != RU_SIDE_CLOSED);
  /* Success with memory that the CPU can reach proves nothing about memory that it cannot. */
  bool proven = plain_verdict == RUNUP_WORKS && plain_policy == RU_TRY;
  if (plain_verdict == RUNUP_WORKS && side == RU_SIDE_ACCESSIBLE && !proven)
    return RU_TRY_MAY_BE_SLOW;
  return ru_policy_for_plain(side, proven ? RUNUP_CLAIM_YES : claim, forced);
}
