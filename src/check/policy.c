#include "check/policy.h"

ru_decision ru_decide(ru_host_side side, runup_claim claim, bool forced) {
  if (side == RU_SIDE_RESERVED || claim == RUNUP_CLAIM_YES)
    return RU_TRY;
  /* Reachable memory is not safe with a plain MPI: the kernel's copies fail on it. */
  if (side == RU_SIDE_ACCESSIBLE && (claim == RUNUP_CLAIM_NONE || forced))
    return RU_TRY_MAY_BE_SLOW;
  if (forced)
    return RU_TRY;
  return claim == RUNUP_CLAIM_NO ? RU_UNSUPPORTED : RU_TOO_RISKY;
}
