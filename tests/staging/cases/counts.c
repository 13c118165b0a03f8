/* The copies and waits of the benchmark's exchanges. */
#include "cases.h"
#include "exchanges.h"

#include <sys/resource.h>

typedef struct counts {
  size_t copies, waits, bytes;
} counts;

static counts so_far(void) {
  return (counts){sim_total(SIM_QUEUED_COPIES), sim_total(SIM_WAITS), sim_total(SIM_QUEUED_BYTES)};
}

/* Of the second run. That pins nothing, unless the number of sends in flight depends on timing. */
static counts count(int kind) {
  exchange_state state = begin_exchange(kind, false);
  state.lets_all_arrive = state.lets_all_arrive || kind == MANY_SMALL;
  run_exchange(&state);
  counts before = so_far();
  size_t pinned = sim_pinned_bytes();
  run_exchange(&state);
  counts after = so_far();
  EXPECT((sim_pinned_bytes() == pinned || state.kind.messages > 6) &&
         sim_total(SIM_PAGEABLE_COPIES) == 0);
  EXPECT(end_exchange(&state));
  counts used = {after.copies - before.copies, after.waits - before.waits,
                 after.bytes - before.bytes};
  printf("%s: %zu copies, %zu waits\n", exchange_kinds[kind].name, used.copies, used.waits);
  return used;
}

/* Under Level Zero each copy is a wait. */
static void expect_counts(int kind, size_t with_batches, size_t without, size_t waits) {
  counts used = count(kind);
  bool has_batches = !RUNUP_HAVE_LEVEL_ZERO && !getenv("NO_BATCHES");
  EXPECT(used.copies <= (has_batches ? with_batches : without));
  EXPECT(used.waits <= (RUNUP_HAVE_LEVEL_ZERO ? without : waits));
}

/* Each send takes a copy and a wait. Up to 257 receives share a wait, and all but the first of them
 * a batch. */
static void plain_messages(void) {
  expect_counts(ONE_TINY, 2, 2, 2);
  expect_counts(MANY_SMALL, 480 + 4, 2 * 480, 480 + 2);
  expect_counts(SIX_MEDIUM, 6 + 2, 2 * 6, 6 + 1);
  expect_counts(ONE_LARGE, 2, 2, 2);
  expect_counts(MANY_ARRIVED, 10000 + 2 * 39, 2 * 10000, 10000 + 39);
}

/* A send takes one copy. A receive takes a batch for each 1,024 pieces. */
static void irregular_types(void) {
  expect_counts(INDEXED, 2 + 98, 1 + 50000, 2);
  expect_counts(BACKWARDS, 2, 2, 2);
}

static long peak_mib(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

/* Open MPI copies each member's type when it is asked for them, which takes 44 MiB of this. */
static void struct_of_vectors(void) {
  exchange_state state = begin_exchange(STRUCT_OF_VECTORS, false);
  long before = peak_mib();
  run_exchange(&state);
  printf("%ld MiB more\n", peak_mib() - before);
#ifndef __SANITIZE_ADDRESS__
  EXPECT(peak_mib() - before < 60);
#endif
  EXPECT(end_exchange(&state));
  expect_counts(STRUCT_OF_VECTORS, 2 + 196, 1 + 100000, 2);
}

static MPI_Datatype commit_vector(int blocks, int stride) {
  MPI_Datatype type;
  MPI_Type_vector(blocks, 1, stride, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

/* Gaps are not read if they are most of the span. */
static void sparse_and_backwards(void) {
  enum { ROWS = 1000, STRIDE = 100, LAST = (ROWS - 1) * STRIDE };
  int *send = count_up(SIM_PLAIN, LAST + 1, 0);
  int *receive = count_up(SIM_PLAIN, LAST + 1, 0);
  MPI_Datatype type = commit_vector(ROWS, -STRIDE);
  MPI_Sendrecv(send + LAST, 1, type, peer, 0, receive, ROWS, MPI_INT, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  for (int row = 0; row < ROWS; row++)
    EXPECT(counts_up(receive + row, 1, LAST - (row * STRIDE)));
  EXPECT(queued_copies() == 2 && so_far().bytes == sizeof(int) * 2 * ROWS);

  /* A short message fills the highest rows. */
  receive = count_up(SIM_PLAIN, LAST + 1, 0);
  MPI_Sendrecv(send, ROWS / 2, MPI_INT, peer, 0, receive + LAST, 1, type, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  for (int at = 0; at <= LAST; at++) {
    int row = (LAST - at) / STRIDE;
    EXPECT(counts_up(receive + at, 1, at % STRIDE == 0 && row < ROWS / 2 ? row : at));
  }
  MPI_Type_free(&type);
}

enum { REDUCED_ROWS = 40 };
static int reduced_stride;

static void add_rows(void *in, void *out, int *count, MPI_Datatype *type) {
  (void)count, (void)type;
  for (int at = 0; at < REDUCED_ROWS * reduced_stride; at += reduced_stride)
    ((int *)out)[-at] += ((const int *)in)[-at];
}

/* A reduction's host memory has the gaps too. They are read with the rows at the first stride. */
static void reduction_runs_backwards(void) {
  MPI_Op op;
  MPI_Op_create(add_rows, true, &op);
  for (reduced_stride = 2; reduced_stride <= 20; reduced_stride += 18) {
    int last = (REDUCED_ROWS - 1) * reduced_stride;
    int *sum = count_up(SIM_PLAIN, last + 1, 0);
    MPI_Datatype type = commit_vector(REDUCED_ROWS, -reduced_stride);
    size_t copies = queued_copies();
    MPI_Reduce_local(count_up(SIM_PLAIN, last + 1, 1000) + last, sum + last, 1, type, op);
    for (int at = 0; at <= last; at++)
      EXPECT(counts_up(sum + at, 1, at % reduced_stride == 0 ? 1000 + (2 * at) : at));
    EXPECT(queued_copies() == copies + 3);
    MPI_Type_free(&type);
  }
  MPI_Op_free(&op);
}

/* Such memory may have holes where the gaps are. */
static void gaps_of_mapped_memory(void) {
  enum { ROWS = 12 };
  int *send = count_up(SIM_MAPPED, 2 * ROWS, 0);
  MPI_Datatype type = commit_vector(ROWS, -2);
  int numbers[ROWS];
  MPI_Sendrecv(send + (2 * (ROWS - 1)), 1, type, peer, 0, numbers, ROWS, MPI_INT, peer, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT(numbers[1] == 2 * (ROWS - 2) && so_far().bytes == sizeof numbers);
  MPI_Type_free(&type);
}

/* The highest rows lie past the allocation, which Intel's driver would not notice. */
static void gaps_outside_the_allocation(void) {
  enum { ROWS = 12 };
  MPI_Datatype type = commit_vector(ROWS, -2);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  EXPECT(MPI_Send(count_up(SIM_PLAIN, ROWS, 0) + (2 * (ROWS - 1)), 1, type, peer, 0,
                  MPI_COMM_WORLD) != MPI_SUCCESS);
  EXPECT(queued_copies() == 0);
  MPI_Type_free(&type);
}

static void large_gaps_are_not_pinned(void) {
  enum { ROWS = 1 << 20, STRIDE = 6, LAST = (ROWS - 1) * STRIDE };
  MPI_Datatype type = commit_vector(ROWS, -STRIDE);
  int *receive = gpu_allocate(SIM_PLAIN, ROWS * sizeof(int));
  MPI_Sendrecv(count_up(SIM_PLAIN, LAST + 1, 0) + LAST, 1, type, peer, 0, receive, ROWS, MPI_INT,
               peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT(counts_up(receive + 1, 1, LAST - STRIDE) && sim_pinned_bytes() == sizeof(int) * 2 * ROWS);
  MPI_Type_free(&type);
}

/* The two members lie alike. External packing shows the type of each, by the bytes that it swaps.
 */
static void members_of_two_types(void) {
  MPI_Datatype members[2];
  MPI_Datatype both;
  MPI_Type_vector(2, 1, 2, MPI_INT, &members[0]);
  MPI_Type_vector(2, 2, 4, MPI_SHORT, &members[1]);
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 16}, members, &both);
  MPI_Type_commit(&both);
  int *buffer = count_up(SIM_PLAIN, 8, 0x01020304);
  char packed[2][16];
  MPI_Pack_external("external32", buffer, 1, both, packed[0], 16, &(MPI_Aint){0});
  MPI_Pack_external("external32", (int[]){0x01020304, 0, 0x01020306, 0, 0x01020308, 0, 0x0102030a},
                    1, both, packed[1], 16, &(MPI_Aint){0});
  EXPECT(memcmp(packed[0], packed[1], 16) == 0);
  MPI_Type_free(&both);
  MPI_Type_free(&members[0]);
  MPI_Type_free(&members[1]);
}

const scenario count_cases[] = {{"counts", plain_messages},
                                {"irregular-counts", irregular_types},
                                {"struct-of-vectors", struct_of_vectors},
                                {"sparse-backwards", sparse_and_backwards},
                                {"reduction-backwards", reduction_runs_backwards},
                                {"gaps-outside", gaps_outside_the_allocation},
                                {"large-gaps", large_gaps_are_not_pinned},
                                {"members-of-two-types", members_of_two_types},
                                {"mapped-gaps", gaps_of_mapped_memory},
                                {0}};
