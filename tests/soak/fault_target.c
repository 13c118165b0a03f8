/* One start-up, or many, with a fault injected on one rank. All ranks must end with the same true
 * answers, and must have released everything.
 *
 *   fault_target works|broken [everything] [fail|kill RANK CALL | delay RANK CALL MS | sweep RANK]
 *
 * The first word is the truth about device buffers. `everything` adds the other collective calls
 * of the interface. `sweep` starts MPI itself, and fails every other call in turn. RANK may be
 * `all`, and CALL a number or a name. */
#include "expect.h"
#include "fault_injection.h"
#include "sim.h"

#include <runup/runup_mpi.h>
#include <unistd.h>

static bool buffers_work, everything, call_fails;

/* Through PMPI, where no fault is injected. */
static int largest(int value) {
  PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

static bool alike_everywhere(int value) {
  return largest(value) == -largest(-value);
}

static bool succeeded(runup_status status) {
  EXPECT(alike_everywhere((int)status));
  EXPECT(status == RUNUP_OK || (call_fails && runup_last_error()[0]));
  return status == RUNUP_OK;
}

static void expect_true_answers(void) {
  const runup_info *info = runup_query();
  int rank = -1;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  EXPECT(info->started && info->self->rank == rank);
  EXPECT(own_device() >= 0 && own_device() == sim_current_device() && sim_context_count() == 1);
  EXPECT(!info->self->device || info->self->device->ranks == 1);
  for (runup_capability each = 0; each <= RUNUP_CAP_PEERS_VISIBLE; each++)
    EXPECT(alike_everywhere(runup_has(each)));
  EXPECT(alike_everywhere((int)info->device_mpi));
  EXPECT(runup_has(RUNUP_CAP_DEVICE_MPI) == (info->device_mpi == RUNUP_WORKS));
  EXPECT(!runup_has(RUNUP_CAP_DEVICE_MPI) ||
         runup_verdict_of(RUNUP_MEMORY_PROGRAM, RUNUP_OP_P2P, RUNUP_ROUTE_SELF) == RUNUP_WORKS);
  /* A failed call may turn a yes into a no, but not in silence. */
  if (runup_has(RUNUP_CAP_DEVICE_MPI) != buffers_work)
    EXPECT(buffers_work && call_fails && info->findings[0]);
  EXPECT(sim_live_allocations(SIM_ANY_KIND) == 0);
}

static void use_a_buffer(void) {
  runup_buffer *buffer = NULL;
  char back[8] = "";
  if (runup_buffer_create(sizeof back, &buffer) == RUNUP_OK &&
      runup_buffer_copy_in(buffer, 0, "payload", sizeof back) == RUNUP_OK &&
      runup_buffer_copy_out(buffer, 0, back, sizeof back) == RUNUP_OK)
    EXPECT(same(back, "payload"));
  else
    EXPECT(call_fails && runup_last_error()[0]);
  runup_buffer_destroy(buffer);
}

static void use_the_rest(void) {
  const runup_rank *const *ranks = NULL;
  if (succeeded(runup_gather_ranks(&ranks)) && runup_query()->self->rank == 0)
    for (int rank = 0; rank < runup_query()->size; rank++)
      EXPECT(ranks[rank]->rank == rank && ranks[rank]->device);
  succeeded(runup_survey_network(NULL));
  MPI_Comm sharers = MPI_COMM_NULL;
  if (succeeded(runup_device_comm_create(&sharers)))
    PMPI_Comm_free(&sharers);
  use_a_buffer();
  runup_check_options options = RUNUP_CHECK_OPTIONS_INIT;
  options.check_ops =
      RUNUP_OPS_COLLECTIVES | RUNUP_OPS_NONBLOCKING_COLLECTIVES | RUNUP_OPS_ONE_SIDED;
  if (succeeded(runup_check(&options)))
    expect_true_answers();
}

static void start_and_end(void) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE; /* Kokkos cannot start twice */
  unsetenv("KOKKOS_DEVICE_ID");        /* which the last start exported for it */
  runup_status status = runup_init(NULL, NULL, &options);
  int mpi_runs = 0;
  PMPI_Initialized(&mpi_runs);
  if (EXPECT(mpi_runs) && succeeded(status)) {
    expect_true_answers();
    if (everything)
      use_the_rest();
  }
  EXPECT(runup_finalize() == RUNUP_OK);
  EXPECT(sim_live_allocations(SIM_ANY_KIND) == 0);
  if (!EXPECT(!fault_injection_leftover()))
    (void)fprintf(stderr, "  left behind: %s\n", fault_injection_leftover());
}

static void sweep(bool is_fault_target) {
  MPI_Init(NULL, NULL);
  call_fails = true;
  int at = 0;
  do {
    fault_injection_plan((fault_injection){.at = is_fault_target ? ++at : 0, .skips_mpi = true});
    start_and_end();
  } while (largest(fault_injection_target() != NULL) && !largest(expect_failures));
  if (is_fault_target)
    printf("swept %d calls\n", at - 1);
  MPI_Finalize();
}

static int number(const char *text) {
  return text ? (int)strtol(text, NULL, 10) : 0;
}

int main(int argc, char **argv) {
  if (!EXPECT(argc > 1))
    return test_status();
  buffers_work = same(argv[1], "works");
  everything = argc > 2 && same(argv[2], "everything");
  char **words = argv + 2 + everything;
  const char *act = words[0] ? words[0] : "";
  int rank = number(getenv("WORLD_RANK"));
  bool is_fault_target = act[0] ? same(words[1], "all") || rank == number(words[1]) : rank == 0;
  if (same(act, "sweep")) {
    sweep(is_fault_target);
    return test_status();
  }
  call_fails = same(act, "fail");
  if (is_fault_target && same(act, "delay"))
    fault_injection_plan(
        (fault_injection){FAULT_DELAY, number(words[2]), .delay_ms = number(words[3])});
  else if (is_fault_target && act[0])
    fault_injection_plan((fault_injection){call_fails ? FAULT_FAIL : FAULT_KILL, number(words[2]),
                                           .name = words[2]});
  if (call_fails && rank > 0)
    usleep(50000); /* so that rank 0 leads its node's meeting, and the calls keep their numbers */
  start_and_end();
  if (is_fault_target && !fault_injection_target())
    printf("counted %d calls\n", fault_injection_calls_counted());
  return test_status();
}
