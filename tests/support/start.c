/* Calls runup_init, and compares what this rank learns with the flags:
 *
 *   --status NAME        ok (the default), setting, state, device, placement, mpi, kokkos,
 * device-mpi
 *   --devices 3,2,-1     the device of each world rank; -1 for none
 *   --local-ranks 0,1    and --nodes 0,0: likewise
 *   --binding NAME       and --source NAME, --order NAME, --library NAME, --level NAME
 *   --early, --late      bound before MPI_Init, or after it
 *   --verdict NAME       and --claim NAME; runup_has must agree with the verdict
 *   --finding ID         may repeat. The job must have exactly these, apart from any --ignore ID
 *   --require-multiple   an option for runup_init
 *
 * Kokkos's flags are left for runup_init. */
#include "expect.h"

#include <dlfcn.h>
#include <getopt.h>

enum { MAX_IDS = 8, FINDING = 'f', IGNORE = 'i' };
enum {
  STATUS,
  DEVICES,
  LOCAL_RANKS,
  NODES,
  BINDING,
  SOURCE,
  ORDER,
  LIBRARY,
  LEVEL,
  VERDICT,
  CLAIM,
  EARLY,
  LATE,
  REQUIRE_MULTIPLE,
  FLAG_COUNT
};

static const struct option flags[] = {{"status", required_argument, NULL, STATUS},
                                      {"devices", required_argument, NULL, DEVICES},
                                      {"local-ranks", required_argument, NULL, LOCAL_RANKS},
                                      {"nodes", required_argument, NULL, NODES},
                                      {"binding", required_argument, NULL, BINDING},
                                      {"source", required_argument, NULL, SOURCE},
                                      {"order", required_argument, NULL, ORDER},
                                      {"library", required_argument, NULL, LIBRARY},
                                      {"level", required_argument, NULL, LEVEL},
                                      {"verdict", required_argument, NULL, VERDICT},
                                      {"claim", required_argument, NULL, CLAIM},
                                      {"early", no_argument, NULL, EARLY},
                                      {"late", no_argument, NULL, LATE},
                                      {"require-multiple", no_argument, NULL, REQUIRE_MULTIPLE},
                                      {"finding", required_argument, NULL, FINDING},
                                      {"ignore", required_argument, NULL, IGNORE},
                                      {0}};

static const char *given[FLAG_COUNT] = {[STATUS] = "ok"};
static const char *ids[MAX_IDS];
static bool required[MAX_IDS];
static int id_count;

static void read_flags(int argc, char **argv) {
  opterr = 0;
  for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
    if (flag < FLAG_COUNT) {
      given[flag] = optarg ? optarg : "";
    } else if (flag == '?') {
      EXPECT(contains(argv[optind - 1], "--kokkos-"));
    } else if (EXPECT(id_count < MAX_IDS)) {
      required[id_count] = flag == FINDING;
      ids[id_count++] = optarg;
    }
  }
}

static void expect_text(int flag, const char *actual) {
  if (given[flag] && !EXPECT(same(given[flag], actual)))
    (void)fprintf(stderr, "  --%s %s, but it is %s\n", flags[flag].name, given[flag], actual);
}

static void expect_own_entry(int flag, int actual) {
  const char *entry = given[flag];
  if (!entry)
    return;
  for (int rank = runup_query()->self->rank; rank > 0 && entry; rank--)
    entry = strchr(entry + 1, ',');
  if (!EXPECT(entry && strtol(entry + (*entry == ','), NULL, 10) == actual))
    (void)fprintf(stderr, "  --%s %s, but ours is %d\n", flags[flag].name, given[flag], actual);
}

static void expect_findings(void) {
  for (int i = 0; i < id_count; i++)
    if (required[i] && !EXPECT(finding_named(ids[i]) != NULL))
      (void)fprintf(stderr, "  %s is missing\n", ids[i]);
  for (const runup_finding *const *finding = runup_query()->findings; *finding; finding++) {
    bool listed = false;
    for (int i = 0; i < id_count; i++)
      listed = listed || same(ids[i], (*finding)->id);
    if (!EXPECT(listed))
      (void)fprintf(stderr, "  %s is there too\n", (*finding)->id);
  }
}

/* As the program's own next call of the runtime would find it. */
static void expect_current_device(void) {
  void *address = dlsym(RTLD_DEFAULT, RUNTIME_CALL("GetDevice"));
  int (*get_device)(int *);
  memcpy(&get_device, &address, sizeof address);
  int current = -1;
  EXPECT(address && get_device(&current) == 0 && current == own_device());
}

static void expect_answers(runup_status status) {
  static const char *const statuses[] = {"ok",         "argument",  "setting", "state",
                                         "device",     "placement", "mpi",     "kokkos",
                                         "device-mpi", "memory"};
  const runup_info *info = runup_query();
  expect_text(STATUS, statuses[status]);
  EXPECT(info->started == (status == RUNUP_OK));
  EXPECT(status == RUNUP_OK || contains(runup_last_error(), "runup: error ["));
  EXPECT(runup_has(RUNUP_CAP_DEVICE) ==
         (status == RUNUP_OK && own_device() >= 0 && !finding_named("host-ranks")));
  expect_own_entry(DEVICES, own_device());
  if (status == RUNUP_OK && own_device() >= 0)
    expect_current_device();
  expect_own_entry(LOCAL_RANKS, info->self->local_rank);
  expect_own_entry(NODES, info->self->node);
  expect_text(BINDING, info->self->binding);
  expect_text(SOURCE, info->self->local_rank_source);
  expect_text(ORDER, info->order_name);
  expect_text(LIBRARY, info->mpi_library);
  expect_text(LEVEL, info->thread_level_name);
  expect_text(VERDICT, info->device_mpi_name);
  expect_text(CLAIM, info->claim_name);
  EXPECT(!given[EARLY] || info->self->bound_before_mpi);
  EXPECT(!given[LATE] || !info->self->bound_before_mpi);
  EXPECT(!given[VERDICT] || runup_has(RUNUP_CAP_DEVICE_MPI) == same(given[VERDICT], "works"));
  expect_findings();
}

/* Kokkos 4.1 would take --devices for an old flag of its own, and abort. */
static int keep_kokkos_flags(int argc, char **argv) {
  int kept = 1;
  for (int i = 1; i < argc; i++)
    if (contains(argv[i], "--kokkos-"))
      argv[kept++] = argv[i];
  argv[kept] = NULL;
  return kept;
}

int main(int argc, char **argv) {
  read_flags(argc, argv);
  argc = keep_kokkos_flags(argc, argv);
  runup_options options = RUNUP_OPTIONS_INIT;
  if (given[REQUIRE_MULTIPLE])
    options.required_thread_level = RUNUP_THREAD_MULTIPLE;
  expect_answers(runup_init(&argc, &argv, &options));
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
