/* staging_bench staged|direct, on two ranks and with the staging library preloaded. */
#include "bench.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAIRS = 101 };

int peer;
struct own_mpi own;

static double seconds_for(work_fn work, void *context, int runs) {
  work(context); /* so that neither side starts with the other's data in the cache */
  MPI_Barrier(MPI_COMM_WORLD);
  double began = MPI_Wtime();
  for (int run = 0; run < runs; run++)
    work(context);
  return (MPI_Wtime() - began) / runs;
}

static int by_value(const void *a, const void *b) {
  double difference = *(const double *)a - *(const double *)b;
  return (difference > 0) - (difference < 0);
}

static double median(double values[PAIRS]) {
  qsort(values, PAIRS, sizeof *values, by_value);
  return values[PAIRS / 2];
}

typedef struct samples {
  int runs;
  double times[2][PAIRS], ratios[PAIRS], differences[PAIRS];
} samples;

static void add_pair(samples *all, int pair, const work_fn work[2], void *context) {
  const double seconds_for_each = 0.002;
  if (pair == 0) {
    all->runs = 1 + (int)(seconds_for_each / seconds_for(work[0], context, 1));
    MPI_Bcast(&all->runs, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  for (int side = pair % 2, done = 0; done < 2; side = !side, done++)
    all->times[side][pair] = seconds_for(work[side], context, all->runs);
  all->ratios[pair] = all->times[1][pair] / all->times[0][pair];
  all->differences[pair] = all->times[1][pair] - all->times[0][pair];
}

static comparison medians_of(samples *all) {
  return (comparison){median(all->times[0]), median(all->times[1]), median(all->ratios),
                      median(all->differences)};
}

comparison compare(work_fn first, work_fn second, void *context) {
  samples all;
  for (int pair = 0; pair < PAIRS; pair++)
    add_pair(&all, pair, (work_fn[]){first, second}, context);
  return medians_of(&all);
}

void compare_in_turns(work_fn first, work_fn second, void *const contexts[2],
                      comparison results[2]) {
  samples all[2];
  for (int pair = 0; pair < PAIRS; pair++)
    for (int i = 0; i < 2; i++)
      add_pair(&all[i], pair, (work_fn[]){first, second}, contexts[i]);
  for (int i = 0; i < 2; i++)
    results[i] = medians_of(&all[i]);
}

#define FIND(name) (*(void **)&own.name = dlsym(library, "MPI_" #name))

/* The staging library does not define MPI_Wtime, so that function leads to MPI's own library. */
static bool find_own_mpi(void) {
  Dl_info where;
  void *library = dladdr(dlsym(RTLD_NEXT, "MPI_Wtime"), &where)
                      ? dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                      : NULL;
  return library && FIND(Isend) && FIND(Irecv) && FIND(Waitall) && FIND(Bcast) && FIND(Send_init) &&
         FIND(Request_free);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  peer = 1 - rank;
  bool is_staged = argc == 2 && strcmp(argv[1], "staged") == 0;
  bool can_run = (is_staged || (argc == 2 && strcmp(argv[1], "direct") == 0)) && size == 2 &&
                 dlsym(RTLD_DEFAULT, "runup_staging_library") && find_own_mpi();
  if (!can_run)
    (void)fputs("usage: LAUNCHER -n 2 runup exec --staging -- staging_bench staged|direct\n",
                stderr);
  else if (is_staged)
    measure_staged_calls();
  else
    measure_direct_calls();
  MPI_Finalize();
  return can_run ? EXIT_SUCCESS : EXIT_FAILURE;
}
