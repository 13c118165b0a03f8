/* A program that can be neither built nor run without a CUDA-aware MPI. */
#include <mpi.h>

#include <mpi-ext.h>
#include <stdio.h>

#if !defined(MPIX_CUDA_AWARE_SUPPORT) || !MPIX_CUDA_AWARE_SUPPORT
#error "this MPI is not CUDA-aware"
#endif

#include <dlfcn.h>

int main(void) {
  int (*allocate)(void **, size_t) = NULL;
  *(void **)&allocate = dlsym(dlopen(NULL, RTLD_LAZY), "cudaMalloc");
  void *buffer = NULL;
  MPI_Init(NULL, NULL);
  if (!MPIX_Query_cuda_support() || allocate(&buffer, 8) != 0)
    MPI_Abort(MPI_COMM_WORLD, 3);
  MPI_Bcast(buffer, 8, MPI_BYTE, 0, MPI_COMM_WORLD);
  puts("the buffer has been sent");
  return MPI_Finalize();
}
