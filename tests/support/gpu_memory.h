/* Device memory from this build's runtime. */
#pragma once

#include "sim.h"

#include <runup/runup.h>

#if RUNUP_HAVE_HIP
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#elif RUNUP_HAVE_LEVEL_ZERO
#include "gpu/program_runtime.h"
#define GPU(name) sim##name
#else
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#endif

/* Unlike gpu_allocate, this does not need the program to link the simulated GPU. */
static inline void *gpu_allocate_plain(size_t bytes) {
  void *memory = NULL;
  (void)GPU(Malloc)(&memory, bytes);
  return memory;
}

static inline void *gpu_allocate(sim_kind kind, size_t bytes) {
  void *memory = NULL;
  if (kind == SIM_POOL)
    (void)GPU(MallocAsync)(&memory, bytes, NULL);
  else if (kind == SIM_MANAGED)
    (void)GPU(MallocManaged)(&memory, bytes, GPU(MemAttachGlobal));
  /* On NVIDIA's GPUs, OpenMP's memory comes from cuMemAlloc too, where UCX sees it. */
  else if (kind == SIM_PLAIN || (kind == SIM_OFFLOAD && RUNUP_HAVE_CUDA))
    memory = gpu_allocate_plain(bytes);
  else
    (void)sim_allocate(&memory, bytes, kind);
  return memory;
}

static inline void gpu_free(void *memory) {
  (void)GPU(Free)(memory);
}
