// Lets the host's compiler build a CUDA example for the simulated GPU. A kernel runs until
// something waits for it, and only then computes.
#pragma once

#include "gpu_memory.h"

#include <functional>
#include <tuple>

#undef __global__
#define __global__

inline struct { int x; } blockIdx, threadIdx;

template <class Value> Value as_the_gpu_sees(Value value) {
  if constexpr (std::is_pointer_v<Value>)
    return static_cast<Value>(sim_backing(value));
  return value;
}

inline void run_and_delete(void *work) {
  auto *function = static_cast<std::function<void()> *>(work);
  (*function)();
  delete function;
}

// kernel<<<...>>>(...) is rewritten as launch(kernel, ...)(...).
template <class... Values>
auto launch(void (*kernel)(Values...), int blocks, int threads, int, GPU(Stream_t) stream) {
  return [=](Values... values) {
    auto *work = new std::function<void()>([=] {
      std::tuple<Values...> arguments{as_the_gpu_sees(values)...};
      for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++)
        for (threadIdx.x = 0; threadIdx.x < threads; threadIdx.x++)
          std::apply(kernel, arguments);
    });
    sim_launch(stream, {run_and_delete, nullptr, work, 0});
  };
}
