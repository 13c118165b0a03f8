#include "Kokkos_Core.hpp"

#include "sim.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <vector>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda.h>
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#else
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#endif

// The simulated GPU is preloaded, not linked.
#pragma weak sim_mark
#pragma weak sim_backing

namespace {

constexpr std::size_t header_bytes = 128;

enum class State { fresh, running, ended };
State state = State::fresh;
int chosen_device = -1;
void *scratch = nullptr;
thread_local bool in_kernel = false;

[[noreturn]] void stop(const std::string &reason) {
  std::fprintf(stderr, "stand-in Kokkos: %s\n", reason.c_str());
  std::abort();
}

void require(GPU(Error_t) error) {
  if (error != GPU(Success))
    stop(GPU(GetErrorName)(error));
}

#ifdef KOKKOS_ENABLE_CUDA
constexpr auto free_pinned = cudaFreeHost;

void *allocate_from_runtime(bool pinned, std::size_t bytes) {
  constexpr std::size_t pool_threshold = 40000;
  void *block = nullptr;
  CUdevice device = 0;
  if (cuCtxGetDevice(&device) != CUDA_SUCCESS)
    stop("no context is current");
  if (pinned)
    cudaMallocHost(&block, bytes);
  else if (bytes >= pool_threshold)
    cudaMallocAsync(&block, bytes, nullptr);
  else
    cudaMalloc(&block, bytes);
  return block;
}
#else
constexpr auto free_pinned = hipHostFree;

void *allocate_from_runtime(bool pinned, std::size_t bytes) {
  void *block = nullptr;
  (void)(pinned ? hipHostMalloc(&block, bytes, 0) : hipMalloc(&block, bytes));
  return block;
}
#endif

void require_running() {
  if (state != State::running)
    stop("used while not initialized");
}

int parse_count(const char *text) {
  char *end = nullptr;
  const long id = std::strtol(text, &end, 10);
  if (end == text || id < 0)
    stop(std::string("cannot convert to a count: ") + text);
  return static_cast<int>(id);
}

std::vector<int> visible_devices() {
  int count = 0;
  require(GPU(GetDeviceCount)(&count));
  std::vector<int> devices;
  if (const char *list = std::getenv("KOKKOS_VISIBLE_DEVICES")) {
    std::istringstream entries(list);
    for (int device = 0; entries >> device; entries.ignore())
      devices.push_back(device);
  } else {
    devices.resize(static_cast<std::size_t>(count));
    std::iota(devices.begin(), devices.end(), 0);
  }
  if (devices.empty())
    stop("no GPU is available");
  return devices;
}

std::size_t local_rank() {
  for (const char *name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                           "MPI_LOCALRANKID", "SLURM_LOCALID", "PMI_LOCAL_RANK"})
    if (const char *rank = std::getenv(name))
      return std::strtoul(rank, nullptr, 10);
  return 0;
}

// An id counts within KOKKOS_VISIBLE_DEVICES, and an earlier GPU(SetDevice) counts for nothing.
int choose_device(const Kokkos::InitializationSettings &settings) {
  const char *variable = std::getenv("KOKKOS_DEVICE_ID");
  if (variable != nullptr && std::getenv("KOKKOS_MAP_DEVICE_ID_BY") != nullptr)
    std::fputs("Warning: KOKKOS_DEVICE_ID overrides KOKKOS_MAP_DEVICE_ID_BY\n", stderr);
  const std::vector<int> devices = visible_devices();
  std::size_t id = local_rank() % devices.size();
  if (variable != nullptr)
    id = static_cast<std::size_t>(parse_count(variable));
  if (settings.has_device_id())
    id = static_cast<std::size_t>(settings.get_device_id());
  if (id >= devices.size())
    stop("the device id is out of range");
  return devices[id];
}

void mark(const char *name) {
  if (sim_mark != nullptr)
    sim_mark(name);
}

} // namespace

namespace Kokkos {

void initialize(const InitializationSettings &settings) {
  if (state != State::fresh)
    stop("initialized twice");
  chosen_device = choose_device(settings);
  require(GPU(SetDevice)(chosen_device));
  require(GPU(DeviceSynchronize)());
#ifdef KOKKOS_ENABLE_CUDA
  cudaDeviceProp properties{};
  require(cudaGetDeviceProperties(&properties, chosen_device));
  if ((properties.major * 10) + properties.minor < KOKKOS_IMPL_ARCH_NVIDIA_GPU)
    stop("likely mismatch of architecture");
#endif
  state = State::running;
  mark("Kokkos::initialize");
  try {
    scratch = kokkos_malloc("scratch", header_bytes);
  } catch (...) { // a full device stops it, like the real one, which then does not count as started
    state = State::fresh;
    throw;
  }
}

void initialize(int &argc, char **argv) {
  const std::string id_flag = "--kokkos-device-id=";
  const std::string threads_flag = "--kokkos-num-threads=";
  InitializationSettings settings;
  char **end = std::remove_if(argv, argv + argc, [&](const std::string &argument) {
    if (argument.rfind(id_flag, 0) == 0)
      settings.set_device_id(parse_count(argument.c_str() + id_flag.size()));
    if (argument.rfind(threads_flag, 0) == 0)
      parse_count(argument.c_str() + threads_flag.size());
    return argument.rfind("--kokkos-", 0) == 0;
  });
  if (end != argv + argc)
    *end = nullptr;
  argc = static_cast<int>(end - argv);
  initialize(settings);
}

bool is_initialized() noexcept {
  return state == State::running;
}

bool is_finalized() noexcept {
  return state == State::ended;
}

void finalize() {
  require_running();
  kokkos_free(scratch);
  mark("Kokkos::finalize");
  state = State::ended;
}

void fence(const std::string & /*label*/) {
  require(GPU(DeviceSynchronize)());
}

DefaultExecutionSpace::DefaultExecutionSpace() : device(chosen_device) {
  require_running();
}

void *Impl::allocate(Memory memory, std::size_t bytes) {
  require_running();
  require(GPU(SetDevice)(chosen_device));
  bytes += header_bytes;
  void *block = nullptr;
  if (memory == Memory::host)
    block = std::malloc(bytes);
  else
    block = allocate_from_runtime(memory == Memory::pinned, bytes);
  if (block == nullptr) {
    (void)GPU(GetLastError)();
    throw std::runtime_error("Kokkos failed to allocate memory");
  }
  return static_cast<char *>(block) + header_bytes;
}

void Impl::release(Memory memory, void *pointer) {
  require_running();
  if (pointer == nullptr)
    return;
  void *block = static_cast<char *>(pointer) - header_bytes;
  if (memory == Memory::host)
    std::free(block);
  else
    require(memory == Memory::pinned ? free_pinned(block) : GPU(Free)(block));
}

void Impl::copy(void *to, const void *from, std::size_t bytes) {
  require(GPU(Memcpy)(to, from, bytes, GPU(MemcpyDefault)));
  fence();
}

void Impl::clear(void *to, std::size_t bytes) {
  copy(to, std::vector<char>(bytes).data(), bytes);
}

void *Impl::reachable(void *pointer) {
  return in_kernel ? sim_backing(pointer) : pointer;
}

void Impl::set_in_kernel(bool inside) {
  fence();
  in_kernel = inside;
}

} // namespace Kokkos
