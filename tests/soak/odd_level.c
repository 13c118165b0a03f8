/* Rank 1 asks for another report than the rest. All must be refused, and none left waiting. */
#include "expect.h"

int main(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  bool is_odd = runup_query()->self->rank == 1;
  const int odd_levels[] = {-1, 99, RUNUP_REPORT_OFF, RUNUP_REPORT_SUMMARY};
  for (size_t i = 0; i < sizeof odd_levels / sizeof *odd_levels; i++) {
    runup_report_level level = is_odd ? (runup_report_level)odd_levels[i] : RUNUP_REPORT_RANKS;
    EXPECT(runup_report(level, NULL, NULL) == RUNUP_ERR_ARGUMENT);
    EXPECT(contains(runup_last_error(), "runup_report"));
  }
  EXPECT(runup_report(RUNUP_REPORT_FINDINGS, NULL, NULL) == RUNUP_OK);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
