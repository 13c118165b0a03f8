/* Calls runup_init on the simulated GPU, checks what must hold for any placement, and prints the
 * job's from rank 0, with one entry for each rank:
 *
 *   hosts=A:A gpus=2:0 cpus=1:0 numa=1:0 cards=b:a planning=meeting:meeting sharers=1:1 xnack=-:-
 *   loads=1 network=1+2 findings=
 *
 * `gpus` are the node's numbers, beneath any mask. `loads` counts how often runup read a topology.
 * With the argument needs-host-access it sets that option. */
#include "expect.h"
#include "sim.h"
#include "whole_lines.h"

#include <dlfcn.h>
#include <pthread.h>
#include <runup/runup_mpi.h>
#include <sched.h>
#include <unistd.h>

enum { ENTRY = 32, MOST_RANKS = 16 };

static int contexts_at_mpi_init = -1;
static int topology_loads;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  contexts_at_mpi_init = sim_context_count();
  return PMPI_Init_thread(argc, argv, required, provided);
}

/* runup turns off hwloc's GPU plug-ins before each load. */
int hwloc_topology_set_components(void *topology, unsigned long flags, const char *name);
int hwloc_topology_set_components(void *topology, unsigned long flags, const char *name) {
  int (*real)(void *, unsigned long, const char *) = NULL;
  void *address = dlsym(RTLD_NEXT, "hwloc_topology_set_components");
  memcpy((void *)&real, (void *)&address, sizeof address);
  topology_loads += same(name, "levelzero");
  return real(topology, flags, name);
}

/* Stands for the threads that a GPU runtime has started before the rank is moved. */
static void *wait_for_main(void *barrier) {
  pthread_barrier_wait(barrier);
  return NULL;
}

static void expect_on_reported_cpus(pthread_t thread) {
  cpu_set_t mask;
  const char *cpus = runup_query()->self->cpus;
  char *end = NULL;
  long only = strtol(cpus, &end, 10);
  EXPECT(pthread_getaffinity_np(thread, sizeof mask, &mask) == 0);
  if (!*end)
    EXPECT(CPU_COUNT(&mask) == 1 && CPU_ISSET(only, &mask));
  bool replayed = getenv("HWLOC_XMLFILE") || getenv("HWLOC_SYNTHETIC");
  if (!replayed && CPU_COUNT(&mask) == sysconf(_SC_NPROCESSORS_ONLN))
    EXPECT(topology_loads == 0); /* it could change nothing for unpinned ranks */
}

static void expect_team_to_fit(void) {
#ifdef _OPENMP
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  threads++;
  if (!getenv("OMP_NUM_THREADS"))
    EXPECT(threads == (contains(runup_query()->self->cpus, "-") ? 2 : 1));
#endif
}

static void print_texts(const char *name, const char *text) {
  char own[ENTRY];
  char all[MOST_RANKS][ENTRY];
  (void)snprintf(own, sizeof own, "%.31s", text[0] ? text : "-");
  MPI_Gather(own, ENTRY, MPI_CHAR, all[0], ENTRY, MPI_CHAR, 0, MPI_COMM_WORLD);
  for (int rank = 0; runup_query()->self->rank == 0 && rank < runup_query()->size; rank++)
    printf("%s%s%s", rank ? "" : name, all[rank], rank + 1 < runup_query()->size ? ":" : " ");
}

static void print_numbers(const char *name, int number) {
  char text[ENTRY];
  (void)snprintf(text, sizeof text, "%d", number);
  print_texts(name, number < 0 ? "" : text);
}

static void print_placement(void) {
  const runup_rank *self = runup_query()->self;
  print_whole_lines();
  print_texts("hosts=", self->host);
  print_numbers("gpus=", sim_physical_device(own_device()));
  print_texts("cpus=", self->cpus);
  print_numbers("numa=", self->numa);
  print_texts("cards=", self->network_card);
  print_texts("planning=", self->planning);
  print_numbers("sharers=", self->device ? self->device->ranks : -1);
  print_texts("xnack=", self->device ? self->device->xnack : "");

  int loads = 0;
  const runup_network *network = NULL;
  MPI_Reduce(&topology_loads, &loads, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  EXPECT(runup_survey_network(&network) == RUNUP_OK);
  if (self->rank != 0)
    return;
  printf("loads=%d network=", loads);
  for (const runup_level *const *level = network->levels; *level; level++)
    printf("%s%d", level == network->levels ? "" : "+", (*level)->count);
  printf(" findings=");
  for (const runup_finding *const *finding = runup_query()->findings; *finding; finding++)
    printf("%s%s", finding == runup_query()->findings ? "" : ",", (*finding)->id);
  printf("\n");
}

static void expect_device_communicator(void) {
  MPI_Comm comm = MPI_COMM_NULL;
  int size = 0;
  EXPECT(runup_device_comm_create(&comm) == RUNUP_OK);
  if (!EXPECT((comm == MPI_COMM_NULL) == (own_device() < 0)) || comm == MPI_COMM_NULL)
    return;
  int gpu = sim_physical_device(own_device());
  int highest = -1;
  MPI_Comm_size(comm, &size);
  MPI_Allreduce(&gpu, &highest, 1, MPI_INT, MPI_MAX, comm);
  EXPECT(size == runup_query()->self->device->ranks && highest == gpu);
  MPI_Comm_free(&comm);
}

int main(int argc, char **argv) {
  pthread_t thread;
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&thread, NULL, wait_for_main, &barrier);

  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_OFF;
  options.needs_host_access = argc > 1 && same(argv[1], "needs-host-access");
  if (EXPECT(runup_init(&argc, &argv, &options) == RUNUP_OK && runup_query()->size <= MOST_RANKS)) {
    EXPECT(contexts_at_mpi_init == runup_query()->self->bound_before_mpi);
    EXPECT(sim_context_count() == (own_device() >= 0));
    EXPECT(own_device() < 0 || sim_has_context(own_device()));
    expect_on_reported_cpus(pthread_self());
    expect_on_reported_cpus(thread);
    expect_team_to_fit();
    expect_device_communicator();
    print_placement();
  }
  pthread_barrier_wait(&barrier);
  pthread_join(thread, NULL);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
