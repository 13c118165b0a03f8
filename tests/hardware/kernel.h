/* One real kernel for the probes. It is PTX, which the driver compiles, so no nvcc is needed. */
#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <stdbool.h>

/* It waits until *may_go is not 0, or for 10 s. Then it writes `count` numbers from `first` on. */
static const char kernel_source[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry wait_then_count(.param .u64 may_go, .param .u64 numbers,\n"
    "                                .param .u32 count, .param .u32 first) {\n"
    "  .reg .pred goes_on; .reg .u32 seen, left, number; .reg .u64 flag, at, now, limit;\n"
    "  ld.param.u64 flag, [may_go]; ld.param.u64 at, [numbers];\n"
    "  ld.param.u32 left, [count]; ld.param.u32 number, [first];\n"
    "  mov.u64 limit, %globaltimer; add.u64 limit, limit, 10000000000;\n"
    "wait:\n"
    "  ld.volatile.u32 seen, [flag]; mov.u64 now, %globaltimer;\n"
    "  setp.eq.u32 goes_on, seen, 0; setp.lt.and.u64 goes_on, now, limit, goes_on;\n"
    "  @goes_on bra wait;\n"
    "write:\n"
    "  st.u32 [at], number; add.u64 at, at, 4; add.u32 number, number, 1;\n"
    "  sub.u32 left, left, 1; setp.ne.u32 goes_on, left, 0;\n"
    "  @goes_on bra write;\n"
    "  ret;\n"
    "}\n";

static inline bool launch_kernel(CUstream stream, int *may_go, int *numbers, int count, int first) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  __typeof__(&cuModuleLoadData) load = NULL;
  __typeof__(&cuModuleGetFunction) find = NULL;
  __typeof__(&cuLaunchKernel) launch = NULL;
  *(void **)&load = dlsym(driver, "cuModuleLoadData");
  *(void **)&find = dlsym(driver, "cuModuleGetFunction");
  *(void **)&launch = dlsym(driver, "cuLaunchKernel");
  CUmodule module = NULL;
  CUfunction kernel = NULL;
  void *arguments[] = {(void *)&may_go, (void *)&numbers, &count, &first};
  return load && find && launch && load(&module, kernel_source) == CUDA_SUCCESS &&
         find(&kernel, module, "wait_then_count") == CUDA_SUCCESS &&
         launch(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL) == CUDA_SUCCESS;
}
