/* Times the matching on 256 ranks and 64 devices, beside the simplest planner that looks at every
 * pair (each rank takes its nearest device with room), which gives the ratio. Then it times whole
 * plans, up to the planner's limits. */
#include "planner/assignment.h"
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
  return ru_match(ranks, RANKS, NULL, DEVICES, chosen);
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

static double median_milliseconds(bool (*planner)(void), int repeats) {
  double times[REPEATS];
  for (int repeat = 0; repeat < repeats; repeat++) {
    clock_t start = clock();
    if (!planner())
      exit(EXIT_FAILURE);
    times[repeat] = 1000 * (double)(clock() - start) / CLOCKS_PER_SEC;
  }
  qsort(times, (size_t)repeats, sizeof *times, ascending);
  return times[repeats / 2];
}

static void measure(const char *name, int (*distance)(int rank, int device)) {
  for (int rank = 0; rank < RANKS; rank++) {
    for (int device = 0; device < DEVICES; device++)
      choices[rank][device] = (ru_match_choice){device, distance(rank, device)};
    ranks[rank] = (ru_match_rank){choices[rank], DEVICES, .device_count = 1};
  }
  double planned = median_milliseconds(plan, REPEATS);
  printf("%-32s %6.2f ms %6.0f x greedy\n", name, planned,
         planned / median_milliseconds(greedy, REPEATS));
}

/* ---- Whole plans ---- */

enum { PLAN_REPEATS = 3, CORES_OF_A_CACHE = 8 };
typedef enum { UNPINNED, PINNED, NEAR_DEVICE, CPU_MODES } cpu_mode;

static ru_topology node;
static ru_placement_request requests[RU_PLAN_MAX_RANKS];
static ru_assignment assignments[RU_PLAN_MAX_RANKS];
static int request_count;

/* Two packages. The GPUs are numbered against the order of the domains. */
static void make_node(int core_count, int gpu_count) {
  static ru_domain domains[DOMAINS];
  static ru_pci_device gpus[RU_PLAN_MAX_DEVICES];
  node = (ru_topology){.core_count = core_count, .domain_count = DOMAINS, .gpu_count = gpu_count};
  node.domains = domains;
  node.gpus = gpus;
  for (int d = 0; d < DOMAINS; d++)
    domains[d] = (ru_domain){.number = d, .package = d / (DOMAINS / 2)};
  for (int core = 0; core < core_count; core++) {
    ru_cpus_add(&node.cpus, core);
    ru_cpus_add(&domains[core * DOMAINS / core_count].cpus, core);
    node.core_of[core] = core;
    node.cache_of[core] = core / CORES_OF_A_CACHE;
  }
  for (int g = 0; g < gpu_count; g++) {
    gpus[g] = (ru_pci_device){.cpus = domains[DOMAINS - 1 - (g * DOMAINS / gpu_count)].cpus};
    RU_FORMAT(gpus[g].pci, "0000:%02x:00.0", g);
  }
}

/* Where a rank cannot see every device, it sees as many as it may, from all over the node. */
static void make_request(int rank, int devices_each, cpu_mode mode) {
  ru_placement_request *request = &requests[rank];
  *request = (ru_placement_request){
      .wants_cores = mode == NEAR_DEVICE, .device_count = devices_each, .may_reorder = true};
  if (mode == PINNED)
    ru_cpus_add(&request->cpus, rank * node.core_count / request_count);
  else
    request->cpus = node.cpus;
  int step = (node.gpu_count + RU_MAX_CANDIDATES - 1) / RU_MAX_CANDIDATES;
  for (int g = rank % step; g < node.gpu_count; g += step) {
    ru_device_candidate *candidate = &request->candidates[request->candidate_count];
    *candidate = (ru_device_candidate){.identity = (uint64_t)g, .ordinal = g / step};
    RU_FORMAT(candidate->pci, "%s", node.gpus[g].pci);
    request->candidate_count++;
  }
}

static bool assign(void) {
  return ru_assign(&node, requests, request_count, assignments);
}

static void measure_plans(int rank_count, int devices_each, int gpu_count, int core_count) {
  make_node(core_count, gpu_count);
  request_count = rank_count;
  printf("%5d %4d %7d %5d", rank_count, devices_each, gpu_count, core_count);
  for (cpu_mode mode = UNPINNED; mode < CPU_MODES; mode++) {
    for (int rank = 0; rank < rank_count; rank++)
      make_request(rank, devices_each, mode);
    printf(" %11.2f", median_milliseconds(assign, PLAN_REPEATS));
  }
  printf("\n");
}

int main(void) {
  printf("%d ranks on %d devices, CPU time, median of %d\n", RANKS, DEVICES, REPEATS);
  measure("unpinned", unpinned);
  measure("8 domains in reverse order", reversed_domains);
  measure("all ranks in one of 8 domains", one_domain);
  measure("scattered distances", scattered);

  printf("\nWhole plans, CPU time in ms, median of %d\n", PLAN_REPEATS);
  printf("ranks each devices cores    unpinned      pinned near-device\n");
  measure_plans(8, 1, 8, 128);
  measure_plans(RANKS, 1, DEVICES, 512);
  measure_plans(RU_PLAN_MAX_RANKS, 1, DEVICES, RU_MAX_CPUS);
  measure_plans(RU_PLAN_MAX_RANKS, 1, RU_PLAN_MAX_DEVICES, RU_MAX_CPUS);
  measure_plans(RU_PLAN_MAX_RANKS / 2, 2, RU_PLAN_MAX_DEVICES, RU_MAX_CPUS);
  measure_plans(RU_PLAN_MAX_RANKS / 32, 32, RU_PLAN_MAX_DEVICES, RU_MAX_CPUS);
  return 0;
}
