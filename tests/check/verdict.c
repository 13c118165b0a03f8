/* Runs the device-buffer check as its arguments say, and compares the answers with the rest of
 * them.
 *
 * What to do:
 *   allocator=NAME   one of those below        again   give it to runup_check, not to runup_init
 *   deep             a deep runup_check        waive-self, falls-back, remedy=TEXT   options
 *
 * What must hold, besides agreement between ranks and no leaked memory:
 *   yes, no          RUNUP_CAP_DEVICE_MPI      verdict=NAME, status=device-mpi|mpi
 *   has=N, lacks=N   collectives, nonblocking, one-sided, peers
 *   MEMORY/PATH=VERDICT[:CAUSE]   a result; PATH is a route or an operation, CAUSE one of those
 * below reason=TEXT      finding=ID      quiet (no finding)      never=EVENT of the simulated GPU
 *   kept=N           device blocks that are left allocated on purpose */
#include "agreement.h"

#include "check/results.h"
#include "gpu_memory.h"
#include "sim.h"

#include <unistd.h>

enum { POOL_THRESHOLD = 64 << 10, SLICE_OFFSET = (1 << 20) + 200 };

static char **arguments;
static int allocator_calls;

/* The rest of the first argument that starts like this, or NULL. */
static const char *after(const char *start) {
  for (char **each = arguments; *each; each++)
    if (strncmp(*each, start, strlen(start)) == 0)
      return *each + strlen(start);
  return NULL;
}

static void *allocate(size_t bytes, void *context) {
  const char *name = context;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  allocator_calls++;
  if (same(name, "null-on-rank-1") && rank == 1)
    return NULL;
  if (same(name, "slow-on-rank-1") && rank == 1)
    sleep(4);
  if (same(name, "crash"))
    abort();
  if (same(name, "slice"))
    return (char *)gpu_allocate(SIM_POOL, bytes + 2 * (size_t)SLICE_OFFSET) + SLICE_OFFSET;
  if (same(name, "managed"))
    return gpu_allocate(SIM_MANAGED, bytes);
  return gpu_allocate(same(name, "pool") && bytes >= POOL_THRESHOLD ? SIM_POOL : SIM_PLAIN, bytes);
}

static void release(void *memory, void *context) {
  gpu_free((char *)memory - (same(context, "slice") ? SLICE_OFFSET : 0));
}

static bool has_cause(const runup_result *result, const char *name) {
  static const struct {
    const char *name;
    ru_outcome outcome;
  } causes[] = {{"nothing", {.cause = RU_CAUSE_NOTHING_ARRIVED}},
                {"wrong-data", {.cause = RU_CAUSE_WRONG_DATA}},
                {"wrong-on-host-too", {.cause = RU_CAUSE_WRONG_DATA, .host_fails_too = true}},
                {"zeros", {.cause = RU_CAUSE_ZEROS}},
                {"overrun", {.cause = RU_CAUSE_GUARD_OVERWRITTEN}},
                {"mpi-error", {.cause = RU_CAUSE_MPI_ERROR}},
                {"cpu-touch", {.cause = RU_CAUSE_CPU_TOUCH}},
                {"copy-failed", {.cause = RU_CAUSE_COPY_FAILED}}};
  for (int i = 0; i < RU_COUNT(causes); i++)
    if (same(causes[i].name, name))
      return contains(result->cause, ru_describe_cause(&causes[i].outcome).text);
  return false;
}

static bool has_result(const char *wanted) {
  for (const runup_result *const *each = runup_query()->results; *each; each++) {
    const runup_result *result = *each;
    char text[96];
    size_t length = (size_t)snprintf(text, sizeof text, "%s/%s=%s", result->memory_name,
                                     result->operation == RUNUP_OP_P2P ? result->route_name
                                                                       : result->operation_name,
                                     result->verdict_name);
    if (strncmp(wanted, text, length) == 0)
      return (!wanted[length] || has_cause(result, wanted + length + 1)) &&
             runup_verdict_of(result->memory, result->operation, result->route) == result->verdict;
  }
  return false;
}

static int has_capability(const char *name) {
  static const char *const names[] = {"collectives", "nonblocking", "one-sided", "", "peers"};
  int index = 0;
  while (!same(names[index], name))
    index++;
  return runup_has((runup_capability)(RUNUP_CAP_DEVICE_COLLECTIVES + index));
}

static bool holds(const char *claim) {
  const runup_info *info = runup_query();
  const char *value = contains(claim, "=") ? strchr(claim, '=') + 1 : "";
  char key[32];
  (void)snprintf(key, sizeof key, "%.*s", (int)strcspn(claim, "="), claim);
  if (contains(key, "/"))
    return has_result(claim);
  if (same(key, "yes") || same(key, "no"))
    return runup_has(RUNUP_CAP_DEVICE_MPI) == same(key, "yes");
  if (same(key, "has") || same(key, "lacks"))
    return has_capability(value) == same(key, "has");
  if (same(key, "verdict"))
    return same(info->device_mpi_name, value);
  if (same(key, "reason"))
    return contains(info->device_mpi_reason, value);
  if (same(key, "finding"))
    return finding_named(value) != NULL;
  if (same(key, "quiet"))
    return info->findings[0] == NULL;
  if (same(key, "never"))
    return sim_find(value, SIM_ANY_DEVICE) < 0;
  return contains("allocator again deep waive-self falls-back remedy status kept", key);
}

static runup_status status_wanted(void) {
  if (!after("status="))
    return RUNUP_OK;
  return same(after("status="), "mpi") ? RUNUP_ERR_MPI : RUNUP_ERR_DEVICE_MPI;
}

int main(int argc, char **argv) {
  (void)argc;
  arguments = argv + 1;
  const char *name = after("allocator=");
  runup_allocator allocator = {sizeof allocator, "the test's allocator", allocate, release,
                               (void *)name};
  runup_options options = RUNUP_OPTIONS_INIT;
  options.waive_self = after("waive-self") != NULL;
  options.falls_back = after("falls-back") != NULL;
  options.remedy = after("remedy=");
  options.allocator = name && !after("again") ? &allocator : NULL;
  runup_status status = runup_init(NULL, NULL, &options);

  if ((after("again") || after("deep")) && EXPECT(status == RUNUP_OK)) {
    runup_check_options check = RUNUP_CHECK_OPTIONS_INIT;
    check.deep = after("deep") != NULL;
    check.allocator = name && after("again") ? &allocator : NULL;
    status = runup_check(&check);
  }

  EXPECT(status == status_wanted());
  EXPECT(ranks_agree(status));
  long kept = after("kept=") ? strtol(after("kept="), NULL, 10) : 0;
  /* A running Kokkos holds device memory of its own. */
  EXPECT(KOKKOS_USES_GPU || sim_live_allocations(SIM_ANY_KIND) == kept);
  EXPECT(sim_context_count() == 1);
  EXPECT(!name || allocator_calls > 0);
  for (char **each = arguments; *each; each++)
    expect_that(holds(*each), *each, __FILE__, __LINE__);
  EXPECT(runup_finalize() == RUNUP_OK);
  EXPECT(sim_live_allocations(SIM_ANY_KIND) == kept);
  return test_status();
}
