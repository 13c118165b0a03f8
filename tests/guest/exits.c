/* Programs that leave runup_finalize to an exit handler, or call runup from inside it. */
#include "scenario.h"

static void finalize_at_exit(void) {
  runup_finalize();
  (void)fprintf(stderr, "the exit went through\n");
}

static void exit_in_first_transfer(runup_severity severity, const char *message, void *context) {
  (void)severity, (void)context;
  if (contains(message, "8 B"))
    exit(EXIT_FAILURE);
}

static runup_status start_with_log(runup_log_fn log) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.trace = RUNUP_TRACE_ON;
  options.log = log;
  return runup_init(NULL, NULL, &options);
}

static void log_callback_exits(void) {
  EXPECT(atexit(finalize_at_exit) == 0);
  start_with_log(exit_in_first_transfer);
}

static void init_and_check(void) {
  EXPECT(atexit(finalize_at_exit) == 0);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && runup_check(NULL) == RUNUP_OK);
}

static void call_runup(runup_severity severity, const char *message, void *context) {
  (void)severity, (void)message, (void)context;
  EXPECT(runup_check(NULL) == RUNUP_ERR_STATE);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_ERR_STATE && runup_finalize() == RUNUP_OK);
  EXPECT(runup_finalize() == RUNUP_ERR_STATE);
}

static void callback_calls_init(void) {
  EXPECT(start_with_log(call_runup) == RUNUP_OK && runup_has(RUNUP_CAP_DEVICE_MPI));
  EXPECT(runup_finalize() == RUNUP_OK && !runup_query()->started);
}

int main(int argc, char **argv) {
  static const scenario scenarios[] = {{"log-callback-exits", log_callback_exits},
                                       {"init-and-check", init_and_check},
                                       {"callback-calls-init", callback_calls_init},
                                       {0}};
  return run_scenario(scenarios, argv[argc > 0]);
}
