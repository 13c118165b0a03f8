/* Seeded mixes of fault, size, route, side, rank and operation, on two nodes of which the first has
 * ranks 0 and 1. What is broken follows from the mix alone, and not from what the check tried.
 *
 *   survivable FIRST COUNT   one runup_check for each seed
 *   fatal SEED               says what will be hit, and then dies of it */
#include "agreement.h"

#include "shim/shim.h"

#include <stdint.h>

#define PICK(list) (list)[below((int)(sizeof(list) / sizeof *(list)))]

enum { LARGEST = 2 << 20, BAND = 8 };

static const char *const routes[] = {"self", "on-node", "between-nodes"};
static const char *const operations[] = {"p2p",     "allreduce", "bcast", "alltoall", "iallreduce",
                                         "ireduce", "ibcast",    "put",   "get"};

typedef struct mix {
  char rule[200];
  runup_operation operation;
  int route;
  long min, max;
} mix;

static uint64_t state;

static int below(int limit) {
  state = (state ^ state >> 31) * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (int)((state >> 33) % (uint64_t)limit);
}

static void add(mix *made, const char *key, const char *value) {
  size_t used = strlen(made->rule);
  (void)snprintf(made->rule + used, sizeof made->rule - used, "%s%s", key, value);
}

static void add_number(mix *made, const char *key, long value) {
  char text[24];
  (void)snprintf(text, sizeof text, "%ld", value);
  add(made, key, text);
}

/* All sizes above a threshold, all below one, or a band. */
static void choose_sizes(mix *made) {
  long threshold = 8L << below(18);
  threshold += below((int)threshold);
  int shape = below(3);
  made->min = shape == 0 ? 0 : threshold;
  made->max = shape == 0 ? threshold : shape == 1 ? LARGEST : BAND * threshold;
  add_number(made, ",min=", made->min);
  add_number(made, ",max=", made->max);
}

static void choose_point_to_point(mix *made, const char *effect) {
  static const char *const sides[] = {"", ",side=send", ",side=receive"};
  add(made, effect, ",op=p2p");
  if (!same(effect, "overrun") && !same(effect, "late"))
    add(made, PICK(sides), "");
  choose_sizes(made);
  made->route = below(3);
  add(made, ",route=", routes[made->route]);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (below(3) > 0)
    add_number(made, ",rank=", below(made->route == RUNUP_ROUTE_ON_NODE ? 2 : size));
}

static mix survivable_mix(void) {
  /* The last two are survivable only under the decoy. */
  static const char *const effects[] = {"zeros",   "flip", "wait-error", "post-error", "nothing",
                                        "overrun", "wrap", "late",       "host-copy",  "touch"};
  enum { FOR_ANY_OPERATION = 3, WITHOUT_DECOY = 8, WITH_DECOY = 10 };
  mix made = {.route = RUNUP_ROUTE_GROUP, .max = LARGEST};
  if (below(4) > 0) {
    bool has_decoy = same(runup_query()->backend, "cuda");
    choose_point_to_point(&made, effects[below(has_decoy ? WITH_DECOY : WITHOUT_DECOY)]);
  } else {
    made.operation = (runup_operation)(1 + below(RUNUP_OP_GET));
    add(&made, effects[below(FOR_ANY_OPERATION)], "");
    add(&made, ",op=", operations[made.operation]);
    add_number(&made, ",rank=", below(runup_query()->size));
  }
  add_number(&made, ",at=", below(LARGEST));
  return made;
}

static runup_status check_under(const mix *made) {
  setenv("SHIM_FAULT", made->rule, 1);
  shim_read_rules();
  runup_check_options options = RUNUP_CHECK_OPTIONS_INIT;
  if (made->operation != RUNUP_OP_P2P)
    options.check_ops =
        RUNUP_OPS_COLLECTIVES | RUNUP_OPS_NONBLOCKING_COLLECTIVES | RUNUP_OPS_ONE_SIDED;
  return runup_check(&options);
}

static void expect_exactly(const mix *made) {
  int broken = 0;
  for (const runup_result *const *each = runup_query()->results; *each; each++) {
    const runup_result *result = *each;
    bool hit = result->operation == made->operation && (int)result->route == made->route;
    bool asked = result->operation == RUNUP_OP_P2P || made->operation != RUNUP_OP_P2P;
    EXPECT(result->verdict == (hit ? RUNUP_BROKEN : asked ? RUNUP_WORKS : RUNUP_UNTESTED));
    EXPECT(!hit || ((long)result->bytes >= made->min && (long)result->bytes <= made->max));
    broken += result->verdict == RUNUP_BROKEN;
  }
  EXPECT(broken == 1);
  EXPECT(runup_has(RUNUP_CAP_DEVICE_MPI) == (made->operation != RUNUP_OP_P2P));
  EXPECT(finding_named("device-mpi-broken") != NULL);
}

static void survive(long first, long count) {
  for (long seed = first; seed < first + count; seed++) {
    state = (uint64_t)seed * UINT64_C(0x9e3779b97f4a7c15);
    int failures = expect_failures;
    mix made = survivable_mix();
    runup_status status = check_under(&made);
    /* Between busy nodes, MPICH 4.0's fence now and then returns before a long put has landed. The
     * check rightly reports that, but it is not the fault of this mix. */
    int repeats = made.operation == RUNUP_OP_P2P ? 0 : 2; /* only the others try a put */
    while (repeats-- > 0 && finding_named("host-mpi-broken"))
      status = check_under(&made);
    EXPECT(status == RUNUP_OK);
    EXPECT(ranks_agree(status));
    expect_exactly(&made);
    if (expect_failures > failures)
      (void)fprintf(stderr, "  that was seed %ld: %s\n", seed, made.rule);
  }
}

static void die(long seed) {
  static const char *const effects[] = {"segfault", "abort", "hang", "exit"};
  state = (uint64_t)seed * UINT64_C(0x9e3779b97f4a7c15);
  const char *effect = effects[seed % 4];
  mix made = {0};
  choose_point_to_point(&made, effect);
  (void)fprintf(stderr, "%s: expect a %s on the route %s.\n", made.rule,
                same(effect, "hang") ? "hang" : "crash", routes[made.route]);
  check_under(&made);
}

int main(int argc, char **argv) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_LATER;
  options.report = RUNUP_REPORT_OFF;
  if (!EXPECT(argc > 2 && runup_init(NULL, NULL, &options) == RUNUP_OK))
    return test_status();
  if (same(argv[1], "fatal"))
    die(strtol(argv[2], NULL, 10));
  else if (EXPECT(argc > 3))
    survive(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
