/* Calls in every order, and bad arguments. It needs no MPI calls of its own. */
#include "scenario.h"

#include <pthread.h>

static void expect_idle(void) {
  const runup_info *info = runup_query();
  const runup_rank *const *ranks = NULL;
  runup_buffer *buffer = NULL;
  EXPECT(!info->started && info->self->rank == -1 && !info->self->device);
  EXPECT(!info->results[0] && !info->findings[0] && !info->steps[0]);
  for (int capability = -1; capability < 70; capability++)
    EXPECT(!runup_has((runup_capability)capability));
  EXPECT(runup_check(NULL) == RUNUP_ERR_STATE && contains(runup_last_error(), "runup_init"));
  EXPECT(runup_bind_thread() == RUNUP_ERR_STATE);
  EXPECT(runup_report(RUNUP_REPORT_RANKS, NULL, NULL) == RUNUP_ERR_STATE);
  EXPECT(runup_gather_ranks(&ranks) == RUNUP_ERR_STATE && !ranks[0]);
  EXPECT(runup_buffer_create(8, &buffer) == RUNUP_ERR_STATE && !buffer);
  EXPECT(runup_finalize() == RUNUP_ERR_STATE);
}

static void outside_init(void) {
  EXPECT(same(runup_last_error(), ""));
  expect_idle();
  EXPECT(sim_event_count() == 0);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  EXPECT(runup_has(RUNUP_CAP_MPI) == RUNUP_HAVE_MPI);
  EXPECT(runup_has(RUNUP_CAP_KOKKOS) == RUNUP_HAVE_KOKKOS);
  EXPECT(runup_has(RUNUP_CAP_DEVICE) ==
         (RUNUP_HAVE_CUDA || RUNUP_HAVE_HIP || RUNUP_HAVE_LEVEL_ZERO));
  EXPECT(runup_finalize() == RUNUP_OK);
  expect_idle();
}

static void empty_arguments(void) {
  int argc = 0;
  char **argv = NULL;
  EXPECT(runup_init(&argc, &argv, NULL) == RUNUP_OK && argc == 0 && !argv);
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void nested(void) {
  runup_options other = RUNUP_OPTIONS_INIT;
  other.device_map = "3";
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  const runup_info *first = runup_query();
  int events = sim_event_count();
  EXPECT(runup_init(NULL, NULL, &other) == RUNUP_OK);
  EXPECT(runup_query() == first && sim_event_count() == events);
  EXPECT(runup_finalize() == RUNUP_OK && runup_query()->started);
  EXPECT(runup_check(NULL) == RUNUP_OK);
  EXPECT(runup_finalize() == RUNUP_OK && !runup_query()->started);
}

static void again(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  /* Kokkos refuses a second start from 3.7 on. */
  bool kokkos_refuses = RUNUP_HAVE_KOKKOS && strcmp(runup_query()->kokkos_version, "3.7") >= 0;
  EXPECT(runup_finalize() == RUNUP_OK);
  runup_status status = runup_init(NULL, NULL, NULL);
  EXPECT(status == (RUNUP_HAVE_MPI || kokkos_refuses ? RUNUP_ERR_STATE : RUNUP_OK));
  EXPECT(!RUNUP_HAVE_MPI ||
         (contains(runup_last_error(), "[already-ended]") && contains(runup_last_error(), "MPI")));
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void unsized_options(void) {
  runup_options options = {0};
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_ERR_SETTING);
  EXPECT(contains(runup_last_error(), "RUNUP_OPTIONS_INIT"));
  EXPECT(!runup_has(RUNUP_CAP_MPI) && !runup_query()->started);
  EXPECT(runup_check(NULL) == RUNUP_ERR_STATE);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_ERR_SETTING);
  EXPECT(contains(runup_last_error(), "RUNUP_OPTIONS_INIT"));
  EXPECT(runup_finalize() == RUNUP_OK && runup_finalize() == RUNUP_OK);
}

static void bad_check_on_one_rank(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  runup_check_options options = RUNUP_CHECK_OPTIONS_INIT;
  options.check_ops = runup_query()->self->rank == runup_query()->size - 1 ? 1U << 20 : 0;
  EXPECT(runup_check(&options) == RUNUP_ERR_SETTING);
  EXPECT(runup_check(NULL) == RUNUP_OK);
  EXPECT(runup_report((runup_report_level)9, NULL, NULL) == RUNUP_ERR_ARGUMENT);
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void *bind_new_thread(void *unused) {
  EXPECT(sim_current_device() == -1);
  EXPECT(runup_bind_thread() == RUNUP_OK);
  EXPECT(sim_current_device() == own_device());
  return unused;
}

static void new_thread(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  pthread_t thread;
  if (EXPECT(pthread_create(&thread, NULL, bind_new_thread, NULL) == 0))
    pthread_join(thread, NULL);
  EXPECT(sim_context_count() == (own_device() >= 0));
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void count_rank_lines(runup_severity severity, const char *message, void *count) {
  *(int *)count += severity == RUNUP_SEVERITY_INFO && contains(message, "  rank ");
}

static void log_callback(void) {
  int lines = 0;
  runup_options options = RUNUP_OPTIONS_INIT;
  options.report = RUNUP_REPORT_RANKS;
  options.log = count_rank_lines;
  options.log_context = &lines;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  const runup_info *info = runup_query();
  int expected = info->self->rank == 0 ? info->size : 0;
  EXPECT(lines == expected);

  const runup_rank *const *ranks = NULL;
  EXPECT(runup_gather_ranks(&ranks) == RUNUP_OK);
  for (int i = 0; i < expected; i++)
    EXPECT(ranks[i]->rank == i && ranks[i]->cpus[0] && ranks[i]->host[0]);
  EXPECT(!ranks[expected]);
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void describes_device(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  const runup_device *device = runup_query()->self->device;
  if (!EXPECT(device != NULL) || !device)
    return;
  EXPECT(device->index == 2 && device->count == 4 && device->ranks == 1);
  EXPECT(same(device->name, "Simulated GPU") && same(device->pci, "0000:a2:00.0"));
  EXPECT(contains(device->uuid, RUNUP_HAVE_LEVEL_ZERO ? "51000002" : "GPU-51000002"));
  EXPECT(same(device->path, RUNUP_HAVE_LEVEL_ZERO ? "2" : "") && device->offload_index == 2);
  EXPECT(device->memory_bytes == (size_t)16 << 30);
  if (RUNUP_HAVE_LEVEL_ZERO)
    EXPECT(same(device->architecture, "0x0bd6"));
  else if (RUNUP_HAVE_HIP)
    EXPECT(contains(device->architecture, "gfx90a") && device->major == 9);
  else
    EXPECT(contains(device->architecture, "sm_80") && device->major == 8);
  double seconds = 0;
  for (const runup_step *const *step = runup_query()->steps; *step; step++)
    seconds += (*step)->seconds;
  EXPECT(seconds > 0);
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void keeps_programs_device(void) {
  choose_device(2);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  EXPECT(own_device() == 2 && same(runup_query()->self->binding, "program"));
  EXPECT(sim_context_count() == 1);
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void leaves_kokkos(void) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  EXPECT(!runup_has(RUNUP_CAP_KOKKOS));
  const char *id = getenv("KOKKOS_DEVICE_ID");
  if (own_device() < 0)
    EXPECT(!id && getenv("KOKKOS_MAP_DEVICE_ID_BY"));
  else
    EXPECT(id && strtol(id, NULL, 10) == own_device() && !getenv("KOKKOS_MAP_DEVICE_ID_BY"));
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void nested_requirements(void) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_OFF;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  options.device_mpi = RUNUP_DEVICE_MPI_REQUIRE;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_ERR_DEVICE_MPI);
  options.device_mpi = RUNUP_DEVICE_MPI_AUTO;
  options.required_thread_level = RUNUP_THREAD_MULTIPLE;
  EXPECT(runup_init(NULL, NULL, &options) == (RUNUP_HAVE_MPI ? RUNUP_ERR_MPI : RUNUP_OK));
  EXPECT(runup_finalize() == RUNUP_OK && runup_finalize() == RUNUP_OK && runup_query()->started);
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void requirement_switched_off(void) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_REQUIRE;
  options.remedy = "Rebuild.";
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  const runup_finding *finding = finding_named("device-mpi-untested");
  EXPECT(finding && same(finding->remedy, "Rebuild."));
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void measure_differs(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  bool is_first = runup_query()->self->rank == 0;
  runup_speed speed = RUNUP_SPEED_INIT;
  EXPECT(runup_measure(RUNUP_ROUTE_SELF, is_first ? NULL : &speed) == RUNUP_ERR_ARGUMENT);
  EXPECT(runup_measure(is_first ? RUNUP_ROUTE_SELF : RUNUP_ROUTE_ON_NODE, &speed) ==
         RUNUP_ERR_ARGUMENT);
  EXPECT(runup_finalize() == RUNUP_OK);
}

/* CHOICE is 0 on one rank, which under HIP looks like no choice at all. */
static void keeps_every_choice(void) {
  const char *choice = getenv("CHOICE");
  int device = choice ? (int)strtol(choice, NULL, 10) : -1;
  choose_device(device);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  EXPECT(own_device() == device && same(runup_query()->self->binding, "program"));
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void *check_from_new_thread(void *unused) {
  EXPECT(runup_check(NULL) == RUNUP_OK);
  return unused;
}

static void check_in_unbound_thread(void) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.required_thread_level = RUNUP_THREAD_SERIALIZED;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  pthread_t thread;
  if (EXPECT(pthread_create(&thread, NULL, check_from_new_thread, NULL) == 0))
    pthread_join(thread, NULL);
  EXPECT(own_device() == runup_query()->self->rank && !finding_named("device-moved"));
  EXPECT(runup_finalize() == RUNUP_OK);
}

int main(int argc, char **argv) {
  static const scenario scenarios[] = {{"outside-init", outside_init},
                                       {"empty-arguments", empty_arguments},
                                       {"nested", nested},
                                       {"again", again},
                                       {"unsized-options", unsized_options},
                                       {"bad-check-on-one-rank", bad_check_on_one_rank},
                                       {"new-thread", new_thread},
                                       {"log-callback", log_callback},
                                       {"describes-device", describes_device},
                                       {"keeps-programs-device", keeps_programs_device},
                                       {"leaves-kokkos", leaves_kokkos},
                                       {"nested-requirements", nested_requirements},
                                       {"requirement-switched-off", requirement_switched_off},
                                       {"measure-differs", measure_differs},
                                       {"keeps-every-choice", keeps_every_choice},
                                       {"check-in-unbound-thread", check_in_unbound_thread},
                                       {0}};
  return run_scenario(scenarios, argv[argc > 0]);
}
