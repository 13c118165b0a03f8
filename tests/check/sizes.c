/* For each size that the default check sends, a fault that hits only that size. Every route, or
 * every collective, must be reported broken there. It needs all three routes. */
#include "expect.h"

#include "shim/shim.h"

enum { KIB = 1 << 10 };

static void check_with_fault_at(const char *operations, size_t bytes, unsigned check_ops) {
  char rule[128];
  (void)snprintf(rule, sizeof rule, "flip,op=%s,min=%zu,max=%zu", operations, bytes, bytes);
  setenv("SHIM_FAULT", rule, 1);
  shim_read_rules();
  runup_check_options options = RUNUP_CHECK_OPTIONS_INIT;
  options.check_ops = check_ops;
  EXPECT(runup_check(&options) == RUNUP_OK);
}

static void expect_broken_at(size_t bytes, int paths) {
  int broken = 0;
  for (const runup_result *const *each = runup_query()->results; *each; each++)
    broken += (*each)->verdict == RUNUP_BROKEN && (*each)->bytes == bytes;
  if (!EXPECT(broken == paths))
    (void)fprintf(stderr, "  %d of %d faults at %zu B were found\n", broken, paths, bytes);
}

int main(void) {
  static const int point_to_point[] = {8,     64,       512,      2 * KIB,   6 * KIB,   12 * KIB,
                                       25800, 48 * KIB, 96 * KIB, 256 * KIB, 2048 * KIB};
  static const int collective[] = {64, 256 * KIB};
  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_LATER;
  options.report = RUNUP_REPORT_OFF;
  if (!EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK))
    return test_status();
  for (size_t i = 0; i < sizeof point_to_point / sizeof *point_to_point; i++) {
    check_with_fault_at("p2p", (size_t)point_to_point[i], RUNUP_OPS_P2P);
    expect_broken_at((size_t)point_to_point[i], 3);
  }
  for (size_t i = 0; i < sizeof collective / sizeof *collective; i++) {
    check_with_fault_at("allreduce+bcast", (size_t)collective[i], RUNUP_OPS_COLLECTIVES);
    expect_broken_at((size_t)collective[i], 2);
  }
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
