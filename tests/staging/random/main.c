/* test_staging_random FIRST_SEED COUNT: a program that has never heard of runup. Each drawn case
 * must leave the same bytes, gaps included, in device memory as in host memory. */
#include "trial.h"

#include "gpu_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MARGIN = 64 };

MPI_Comm two_groups, line_of_ranks, graph_of_ranks;
MPI_File scratch_file;

static uint64_t next_draw(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (*state ^ *state >> 29) * 0xbf58476d1ce4e5b9U >> 32;
}

int draw(trial *each, int limit) {
  return (int)(next_draw(&each->shared_draws) % (unsigned)limit);
}

int draw_own(trial *each, int limit) {
  return (int)(next_draw(&each->own_draws) % (unsigned)limit);
}

void tell(trial *each, const char *word) {
  size_t length = strlen(each->story);
  snprintf(each->story + length, sizeof each->story - length, " %s", word);
  if (getenv("TELL_EVERY_STEP"))
    fprintf(stderr, "rank %d:%s\n", each->rank, each->story);
}

/* Staging follows the copies of the buffer's own device, and MPI follows none. */
static bool is_followed(const char *buffer) {
  sim_allocation memory;
  return sim_lookup(buffer, &memory) && (memory.kind & SIM_ON_DEVICE) &&
         memory.device == sim_current_device();
}

void fill(trial *each, char *start, size_t bytes) {
  static uint32_t words[ARENA_BYTES / sizeof(uint32_t)];
  end_kernel(each);
  uint32_t word = (uint32_t)draw_own(each, 1 << 30);
  for (size_t i = 0; i < (bytes + 3) / 4; i++)
    words[i] = word = word * 1664525U + 1013904223U;
  (void)GPU(Memcpy)(start, words, bytes, GPU(MemcpyDefault));
  if (!is_followed(start))
    (void)GPU(DeviceSynchronize)();
}

void refill(trial *each, int side) {
  fill(each, each->arena[side], each->used[side]);
}

char *lay_out_with_spare(trial *each, int side, MPI_Datatype type, int count, int spare) {
  MPI_Aint first = 0;
  MPI_Aint span = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(type, &first, &extent);
  MPI_Type_get_true_extent(type, &first, &span);
  char *start = each->arena[side] + each->used[side];
  size_t bytes = (size_t)(span + extent * (count + spare) + 3L * MARGIN) / MARGIN * MARGIN;
  each->used[side] += bytes;
  if (each->used[side] > ARENA_BYTES) {
    fprintf(stderr, "the arena is too small for%s\n", each->story);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  fill(each, start, bytes);
  size_t piece = each->used[side] - bytes;
  if (side == RECEIVE)
    mark_data(piece, bytes, piece + MARGIN - first, type, count);
  return start + MARGIN - first;
}

char *lay_out(trial *each, int side, MPI_Datatype type, int count) {
  return lay_out_with_spare(each, side, type, count, 0);
}

void ready(trial *each) {
  end_kernel(each);
  (void)GPU(DeviceSynchronize)();
  launch_kernel(each);
}

static size_t defined_bytes(const trial *each, int side) {
  return side == RECEIVE && each->compared < each->used[side] ? each->compared : each->used[side];
}

void note_number(trial *each, long long number) {
  each->digest = (each->digest ^ each->digest >> 31 ^ (uint64_t)number) * 0x9e3779b97f4a7c15U + 1;
}

void note_bytes(trial *each) {
  end_kernel(each);
  const long long *words = sim_backing(each->arena[RECEIVE]);
  for (size_t i = 0; i < defined_bytes(each, RECEIVE) / sizeof *words; i++)
    note_number(each, words[i]);
}

static trial run(uint64_t seed, char *send, char *receive) {
  static void (*const cases[])(trial *) = {
      try_messages,   try_messages,   try_exchange,      try_unusual_receive, try_collective,
      try_collective, try_collective, try_neighbours,    try_reduction,       try_reduction,
      try_packing,    try_file,       try_freed_receive, try_failure};
  trial each = {.shared_draws = seed, .arena = {send, receive}, .compared = SIZE_MAX};
  MPI_Comm_rank(MPI_COMM_WORLD, &each.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &each.size);
  each.own_draws = ~(seed * MOST_RANKS + (unsigned)each.rank);
  snprintf(each.story, sizeof each.story, " seed %llu:", (unsigned long long)seed);
  cases[draw(&each, sizeof cases / sizeof *cases)](&each);
  free_types(&each);
  end_kernel(&each);
  (void)GPU(DeviceSynchronize)();
  MPI_Barrier(MPI_COMM_WORLD);
  return each;
}

static bool are_alike(const trial *expected, const trial *got) {
  for (int side = SEND; side <= RECEIVE; side++) {
    const char *bytes = sim_backing(got->arena[side]);
    if (memcmp(bytes, expected->arena[side], defined_bytes(got, side)) == 0)
      continue;
    size_t at = 0;
    while (bytes[at] == expected->arena[side][at])
      at++;
    fprintf(stderr, "rank %d:%s: byte %zu of %zu differs in the %s arena\n", got->rank, got->story,
            at, got->used[side], side == SEND ? "send" : "receive");
    return false;
  }
  if (got->digest != expected->digest)
    fprintf(stderr, "rank %d:%s: a status, an earlier byte or a wait differs\n", got->rank,
            got->story);
  return got->digest == expected->digest;
}

static void make_communicators(int rank, int size) {
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &two_groups);
  MPI_Comm_free(&half);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &(int){0}, 0, &line_of_ranks);
  /* Each rank sends to all later ones. */
  int ranks[MOST_RANKS];
  int weights[MOST_RANKS] = {0};
  for (int i = 0; i < MOST_RANKS; i++)
    ranks[i] = i;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank, ranks, weights, size - rank - 1,
                                 ranks + rank + 1, weights, MPI_INFO_NULL, 0, &graph_of_ranks);
  char path[256];
  snprintf(path, sizeof path, "%s/staging-%d", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp",
           (int)getpid());
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &scratch_file);
  MPI_File_set_errhandler(scratch_file, MPI_ERRORS_ARE_FATAL);
}

enum { KINDS = 12 };

/* Several are the same plain memory, so that calls with that alone stay common. */
static void allocate_arenas(char *arenas[KINDS], char *on_host) {
  static const sim_kind kinds[] = {SIM_PINNED, SIM_POOL,    SIM_MANAGED,
                                   SIM_MAPPED, SIM_OFFLOAD, SIM_PLAIN};
  int own = sim_current_device();
  int count = 0;
  arenas[count++] = on_host;
  (void)GPU(SetDevice)(own ^ 1);
  arenas[count++] = gpu_allocate(SIM_PLAIN, ARENA_BYTES);
  (void)GPU(SetDevice)(own);
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    arenas[count++] = gpu_allocate(kinds[i], ARENA_BYTES);
  for (; count < KINDS; count++)
    arenas[count] = arenas[count - 1];
}

int main(int argc, char **argv) {
  static _Alignas(MARGIN) char on_host[4][ARENA_BYTES];
  static char buffered[ARENA_BYTES];
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  make_communicators(rank, size);
  MPI_Buffer_attach(buffered, sizeof buffered);
  char *arenas[2][KINDS];
  for (int side = SEND; side <= RECEIVE; side++)
    allocate_arenas(arenas[side], on_host[2 + side]);

  int failures = 0;
  uint64_t first = strtoull(argv[1], NULL, 10);
  uint64_t count = strtoull(argv[2], NULL, 10);
  for (uint64_t seed = first; seed < first + count; seed++) {
    uint64_t kinds = seed * 31 + (unsigned)rank;
    char *send = arenas[SEND][next_draw(&kinds) % KINDS];
    trial expected = run(seed, on_host[SEND], on_host[RECEIVE]);
    if (getenv("TELL_EVERY_STEP"))
      fprintf(stderr, "rank %d: again, with device memory\n", rank);
    trial got = run(seed, send, arenas[RECEIVE][next_draw(&kinds) % KINDS]);
    failures += !are_alike(&expected, &got);
  }
  printf("rank %d: %d of %llu cases differ, after %zu copies\n", rank, failures,
         (unsigned long long)count, sim_total(SIM_QUEUED_COPIES));
  MPI_File_close(&scratch_file);
  MPI_Finalize();
  return failures > 0;
}
