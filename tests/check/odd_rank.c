/* One rank asks for another check than the rest, or its MPI claims less. Each rank is that odd one
 * in turn, since a merge that just takes one side is right for the other. */
#include "agreement.h"

#include "gpu_memory.h"

typedef struct request {
  runup_options init;
  runup_check_options check;
} request;

static request usual_request(void) {
  request usual = {RUNUP_OPTIONS_INIT, RUNUP_CHECK_OPTIONS_INIT};
  usual.init.device_mpi = RUNUP_DEVICE_MPI_LATER;
  usual.init.kokkos = RUNUP_KOKKOS_LEAVE; /* it cannot start twice */
  usual.init.report = RUNUP_REPORT_OFF;
  return usual;
}

static runup_status check(request own) {
  EXPECT(runup_init(NULL, NULL, &own.init) == RUNUP_OK);
  runup_status status = runup_check(&own.check);
  EXPECT(ranks_agree(status));
  return status;
}

/* Not runup_verdict_of, which answers for plain memory where the program has no allocator. */
static runup_verdict verdict_for(runup_memory memory, runup_route route) {
  for (const runup_result *const *each = runup_query()->results; *each; each++)
    if ((*each)->memory == memory && (*each)->route == route)
      return (*each)->verdict;
  return RUNUP_UNTESTED;
}

static void operations_add_up(bool odd) {
  request own = usual_request();
  own.check.check_ops = odd ? RUNUP_OPS_COLLECTIVES : RUNUP_OPS_NONBLOCKING_COLLECTIVES;
  EXPECT(check(own) == RUNUP_OK);
  EXPECT(runup_has(RUNUP_CAP_DEVICE_COLLECTIVES));
  EXPECT(runup_has(RUNUP_CAP_DEVICE_NONBLOCKING_COLLECTIVES));
  EXPECT(!runup_has(RUNUP_CAP_DEVICE_ONE_SIDED));
}

static void deep_needs_every_rank(bool odd) {
  request own = usual_request();
  own.check.check_ops = RUNUP_OPS_P2P;
  own.check.deep = odd;
  EXPECT(check(own) == RUNUP_OK);
  for (const runup_result *const *each = runup_query()->results; *each; each++)
    EXPECT((*each)->verdict == RUNUP_UNTESTED || (*each)->bytes == 2 << 20);
  EXPECT(contains(runup_query()->device_mpi_reason, "2 MiB"));
}

static void waiver_needs_every_rank(bool odd) {
  request own = usual_request();
  own.init.waive_self = odd;
  EXPECT(check(own) == RUNUP_OK);
  EXPECT(verdict_for(RUNUP_MEMORY_PLAIN, RUNUP_ROUTE_SELF) == RUNUP_WORKS);
}

static void *allocate(size_t bytes, void *context) {
  (void)context;
  return gpu_allocate(SIM_PLAIN, bytes);
}

static void release(void *memory, void *context) {
  (void)context;
  gpu_free(memory);
}

static void one_allocator_is_enough(bool odd) {
  runup_allocator allocator = {sizeof allocator, "one rank's allocator", allocate, release, NULL};
  request own = usual_request();
  own.check.allocator = odd ? &allocator : NULL;
  EXPECT(check(own) == RUNUP_OK);
  EXPECT(verdict_for(RUNUP_MEMORY_PROGRAM, RUNUP_ROUTE_ON_NODE) == RUNUP_WORKS);
}

static void least_pool_check_counts(bool odd) {
  request own = usual_request();
  own.init.check_pool = odd ? RUNUP_POOL_SELF : RUNUP_POOL_ALL_ROUTES;
  EXPECT(check(own) == RUNUP_OK);
  bool has_decoy = same(runup_query()->backend, "cuda");
  EXPECT(!has_decoy || verdict_for(RUNUP_MEMORY_POOL, RUNUP_ROUTE_SELF) == RUNUP_WORKS);
  EXPECT(verdict_for(RUNUP_MEMORY_POOL, RUNUP_ROUTE_ON_NODE) == RUNUP_UNTESTED);
}

static void an_error_stops_every_rank(bool odd) {
  request own = usual_request();
  own.check.check_ops = odd ? ~0U : 0;
  int allocations = sim_count("allocate", SIM_ANY_DEVICE);
  EXPECT(check(own) == RUNUP_ERR_SETTING);
  EXPECT(sim_count("allocate", SIM_ANY_DEVICE) == allocations);
}

/* Without the decoy, the claim decides whether anything is tried. */
static void expect_under_claim(const char *own_claim, runup_claim claim, runup_verdict verdict) {
  request own = usual_request();
  own.init.decoy = RUNUP_DECOY_OFF;
  setenv("SHIM_CLAIM", own_claim, 1);
  EXPECT(check(own) == RUNUP_OK);
  EXPECT(runup_query()->claim == claim);
  EXPECT(runup_query()->device_mpi == verdict);
  unsetenv("SHIM_CLAIM");
}

static void no_claim_outweighs_yes(bool odd) {
  expect_under_claim(odd ? "none" : "yes", RUNUP_CLAIM_NONE, RUNUP_UNTESTED);
}

static void no_outweighs_yes(bool odd) {
  expect_under_claim(odd ? "no" : "yes", RUNUP_CLAIM_NO, RUNUP_BROKEN);
}

static void no_outweighs_no_claim(bool odd) {
  expect_under_claim(odd ? "no" : "none", RUNUP_CLAIM_NO, RUNUP_BROKEN);
}

int main(void) {
  static void (*const cases[])(bool) = {
      operations_add_up,       deep_needs_every_rank,   waiver_needs_every_rank,
      one_allocator_is_enough, least_pool_check_counts, an_error_stops_every_rank,
      no_claim_outweighs_yes,  no_outweighs_yes,        no_outweighs_no_claim};
  int rank = 0;
  int size = 0;
  int granted = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    for (int odd = 0; odd < size; odd++) {
      cases[i](rank == odd);
      EXPECT(runup_finalize() == RUNUP_OK);
    }
  }
  MPI_Finalize();
  return test_status();
}
