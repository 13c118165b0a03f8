/* The start-up that codes write themselves. It does not link runup. */
#include "figures.h"

#include <cuda_runtime_api.h>
#include <mpi.h>

#ifdef WITH_KOKKOS
void start_kokkos(int *argc, char **argv);
void end_kokkos(void);
#endif

static int local_rank(void) {
  const char *text = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
  if (!text)
    text = getenv("MPI_LOCALRANKID");
  return text ? (int)strtol(text, NULL, 10) : 0;
}

int main(int argc, char **argv) {
  int count = 0;
  int level = 0;
  int rank = 0;
  double began = now_ms();
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0)
    return EXIT_FAILURE;
  double counted = now_ms();
  if (cudaSetDevice(local_rank() % count) != cudaSuccess)
    return EXIT_FAILURE;
  double bound = now_ms();
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double joined = now_ms();
#ifdef WITH_KOKKOS
  start_kokkos(&argc, argv);
#endif
  double started = now_ms();
#ifdef WITH_KOKKOS
  end_kokkos();
#endif
  MPI_Finalize();
  if (rank == 0) {
    print_time("start GPU", counted - began);
    print_time("bind device", bound - counted);
    print_time("start MPI", joined - bound);
    print_time("start Kokkos", started - joined);
    print_time("finalize", now_ms() - started);
    print_peak_memory();
  }
  return EXIT_SUCCESS;
}
