/* What the staging library adds to a call that it does not stage. Run it on two ranks, under
 * `runup exec --staging` and a GPU-aware MPI. */
#include "gpu_memory.h"
#include "median.h"

#include "device/device.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

enum { PAIRS = 101, RUNS = 20000 };

typedef struct mpi_calls {
  __typeof__(&MPI_Send_init) Send_init;
  __typeof__(&MPI_Request_free) Request_free;
  __typeof__(&MPI_Bcast) Bcast;
  __typeof__(&MPI_Test) Test;
} mpi_calls;

static mpi_calls own; /* MPI's own functions, which do not pass through the library */
static const mpi_calls wrapped = {MPI_Send_init, MPI_Request_free, MPI_Bcast, MPI_Test};
static MPI_Request pending;
static int rank;

/* These calls move nothing, so their time is short and steady. */
static void message(const mpi_calls *mpi, void *buffer) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (mpi == &own)
    ru_device_locate(buffer);
  mpi->Send_init(buffer, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  own.Request_free(&request);
}

static void broadcast(const mpi_calls *mpi, void *buffer) {
  if (mpi == &own)
    ru_device_locate(buffer);
  mpi->Bcast(buffer, 1, MPI_INT, 0, MPI_COMM_SELF);
}

static void test(const mpi_calls *mpi, void *buffer) {
  (void)buffer;
  mpi->Test(&pending, &(int){0}, MPI_STATUS_IGNORE);
}

static double added_ns(void (*work)(const mpi_calls *, void *), void *buffer) {
  double added[PAIRS] = {0};
  for (int turn = 0; turn < 2 * PAIRS; turn++) {
    bool is_wrapped = (turn + (turn / 2)) % 2;
    double began = MPI_Wtime();
    for (int run = 0; run < RUNS; run++)
      work(is_wrapped ? &wrapped : &own, buffer);
    added[turn / 2] += (is_wrapped ? 1e9 : -1e9) * (MPI_Wtime() - began) / RUNS;
  }
  return median(added, PAIRS);
}

static void measure(const char *name, void *buffer) {
  MPI_Irecv(buffer, 1, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, &pending);
  double added[] = {added_ns(message, buffer), added_ns(broadcast, buffer), added_ns(test, buffer)};
  MPI_Cancel(&pending);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  if (rank == 0)
    printf("%-42s %7.0f %9.0f %8.0f\n", name, added[0], added[1], added[2]);
}

#define FIND(name) (*(void **)&own.name = dlsym(library, "MPI_" #name))

/* The staging library does not define MPI_Wtime, so that function leads to MPI's own library. */
static bool find_own_mpi(void) {
  Dl_info where;
  void *library = dladdr(dlsym(RTLD_NEXT, "MPI_Wtime"), &where)
                      ? dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                      : NULL;
  return library && FIND(Send_init) && FIND(Request_free) && FIND(Bcast) && FIND(Test);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size != 2 || !dlsym(RTLD_DEFAULT, "runup_staging_library") || !find_own_mpi()) {
    (void)fputs("usage: LAUNCHER -n 2 runup exec --staging -- direct_bench\n", stderr);
    return EXIT_FAILURE;
  }
  static int on_host;
  int *on_device = gpu_allocate_plain(sizeof *on_device);
  if (rank == 0)
    printf("%-42s message broadcast MPI_Test\n", "Added ns, beside one pointer query");
  measure("Host buffer", &on_host);
  measure("Device buffer", on_device);
  /* No trial covers this collective, so it is staged. */
  MPI_Request staged = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, on_device, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &staged);
  measure("Host buffer, while another call is staged", &on_host);
  MPI_Wait(&staged, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
