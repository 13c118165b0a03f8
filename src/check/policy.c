#include "check/policy.h"

ru_decision ru_decide(ru_host_side side, runup_claim claim, bool forced) {
  if (side == RU_SIDE_RESERVED || claim == RUNUP_CLAIM_YES)
    return RU_TRY;
  if (forced)
    return side == RU_SIDE_CLOSED ? RU_TRY : RU_TRY_MAY_BE_SLOW;
  /* On unpinnable memory a plain MPI passes small messages, and may abort on a large one. */
  if (side == RU_SIDE_ACCESSIBLE && claim == RUNUP_CLAIM_NONE)
    return RU_TRY_MAY_BE_SLOW;
  return claim == RUNUP_CLAIM_NO ? RU_UNSUPPORTED : RU_TOO_RISKY;
}

ru_decision ru_decide_after_plain(ru_host_side side, runup_claim claim, bool forced,
                                  ru_decision plain_decision, runup_verdict plain_verdict) {
  /* Forcing cannot be worth a crash once the answer for device memory is known. */
  if (plain_verdict == RUNUP_BROKEN)
    return ru_decide(side, RUNUP_CLAIM_NO, forced && side != RU_SIDE_CLOSED);
  /* A success that the CPU may have brought about says nothing of memory that it cannot reach. */
  bool proven = plain_verdict == RUNUP_WORKS && plain_decision == RU_TRY;
  if (plain_verdict == RUNUP_WORKS && side == RU_SIDE_ACCESSIBLE && !proven)
    return RU_TRY_MAY_BE_SLOW;
  return ru_decide(side, proven ? RUNUP_CLAIM_YES : claim, forced);
}
