/* Times the planner on 256 ranks and 64 devices, beside the simplest planner that looks at every
 * pair (each rank takes its nearest device with room), which gives the ratio. */
#include "planner/matching.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RANKS = 256, DEVICES = 64, DOMAINS = 8, REPEATS = 21 };

static ru_match_choice choices[RANKS][DEVICES];
static ru_match_rank ranks[RANKS];
static int chosen[RANKS];

static int unpinned(int rank, int device) {
  (void)rank;
  (void)device;
  return 0;
}

static int reversed_domains(int rank, int device) {
  return rank / (RANKS / DOMAINS) == DOMAINS - 1 - (device / (DEVICES / DOMAINS)) ? 0 : 45;
}

static int one_domain(int rank, int device) {
  (void)rank;
  return device / (DEVICES / DOMAINS);
}

static int scattered(int rank, int device) {
  unsigned pair = (unsigned)((rank * DEVICES) + device);
  return (int)(((pair * pair * 2654435761U) >> 16) % 1000);
}

static bool plan(void) {
  return ru_match_ranks(ranks, RANKS, DEVICES, chosen);
}

static bool greedy(void) {
  int loads[DEVICES] = {0};
  for (int rank = 0; rank < RANKS; rank++) {
    int best = 0;
    for (int d = 1; d < DEVICES; d++)
      if (loads[best] == RANKS / DEVICES ||
          (loads[d] < RANKS / DEVICES && choices[rank][d].distance < choices[rank][best].distance))
        best = d;
    chosen[rank] = best;
    loads[best]++;
  }
  return chosen[RANKS - 1] >= 0;
}

static int ascending(const void *a, const void *b) {
  double difference = *(const double *)a - *(const double *)b;
  return (difference > 0) - (difference < 0);
}

static double median_milliseconds(bool (*planner)(void)) {
  double times[REPEATS];
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    clock_t start = clock();
    if (!planner())
      exit(EXIT_FAILURE);
    times[repeat] = 1000 * (double)(clock() - start) / CLOCKS_PER_SEC;
  }
  qsort(times, REPEATS, sizeof *times, ascending);
  return times[REPEATS / 2];
}

static void measure(const char *name, int (*distance)(int rank, int device)) {
  for (int rank = 0; rank < RANKS; rank++) {
    for (int device = 0; device < DEVICES; device++)
      choices[rank][device] = (ru_match_choice){device, distance(rank, device)};
    ranks[rank] = (ru_match_rank){choices[rank], DEVICES, 0};
  }
  double planned = median_milliseconds(plan);
  printf("%-32s %6.2f ms %6.0f x greedy\n", name, planned, planned / median_milliseconds(greedy));
}

int main(void) {
  printf("%d ranks on %d devices, CPU time, median of %d\n", RANKS, DEVICES, REPEATS);
  measure("unpinned", unpinned);
  measure("8 domains in reverse order", reversed_domains);
  measure("all ranks in one of 8 domains", one_domain);
  measure("scattered distances", scattered);
  return 0;
}
