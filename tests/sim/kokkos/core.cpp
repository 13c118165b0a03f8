#include "Kokkos_Core.hpp"

#include "sim.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime_api.h>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <vector>

// The simulated GPU is preloaded, not linked.
#pragma weak sim_mark
#pragma weak sim_backing

namespace {

constexpr std::size_t header_bytes = 128;
constexpr std::size_t pool_threshold = 40000;

enum class State { fresh, running, ended };
State state = State::fresh;
int chosen_device = -1;
thread_local bool in_kernel = false;

[[noreturn]] void stop(const std::string &reason) {
  std::fprintf(stderr, "stand-in Kokkos: %s\n", reason.c_str());
  std::abort();
}

void require(cudaError_t error) {
  if (error != cudaSuccess)
    stop(cudaGetErrorName(error));
}

void require_running() {
  if (state != State::running)
    stop("used while not initialized");
}

int parse_device_id(const char *text) {
  char *end = nullptr;
  const long id = std::strtol(text, &end, 10);
  if (end == text || id < 0)
    stop(std::string("invalid device id ") + text);
  return static_cast<int>(id);
}

std::vector<int> visible_devices() {
  int count = 0;
  require(cudaGetDeviceCount(&count));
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

// An id counts within KOKKOS_VISIBLE_DEVICES, and an earlier cudaSetDevice counts for nothing.
int choose_device(const Kokkos::InitializationSettings &settings) {
  const char *variable = std::getenv("KOKKOS_DEVICE_ID");
  if (variable != nullptr && std::getenv("KOKKOS_MAP_DEVICE_ID_BY") != nullptr)
    std::fputs("Warning: KOKKOS_DEVICE_ID overrides KOKKOS_MAP_DEVICE_ID_BY\n", stderr);
  const std::vector<int> devices = visible_devices();
  std::size_t id = local_rank() % devices.size();
  if (variable != nullptr)
    id = static_cast<std::size_t>(parse_device_id(variable));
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
  require(cudaSetDevice(chosen_device));
  require(cudaDeviceSynchronize());
  state = State::running;
  mark("Kokkos::initialize");
}

void initialize(int &argc, char **argv) {
  const std::string id_flag = "--kokkos-device-id=";
  InitializationSettings settings;
  char **end = std::remove_if(argv, argv + argc, [&](const std::string &argument) {
    if (argument.rfind(id_flag, 0) == 0)
      settings.set_device_id(parse_device_id(argument.c_str() + id_flag.size()));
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
  mark("Kokkos::finalize");
  state = State::ended;
}

void fence(const std::string & /*label*/) {
  require(cudaDeviceSynchronize());
}

Cuda::Cuda() : device(chosen_device) {
  require_running();
}

void *Impl::allocate(Memory memory, std::size_t bytes) {
  require_running();
  require(cudaSetDevice(chosen_device));
  bytes += header_bytes;
  void *block = nullptr;
  if (memory == Memory::host)
    block = std::malloc(bytes);
  else if (memory == Memory::pinned)
    cudaMallocHost(&block, bytes);
  else if (bytes >= pool_threshold)
    cudaMallocAsync(&block, bytes, nullptr);
  else
    cudaMalloc(&block, bytes);
  if (block == nullptr) {
    cudaGetLastError();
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
    require(memory == Memory::pinned ? cudaFreeHost(block) : cudaFree(block));
}

void Impl::copy(void *to, const void *from, std::size_t bytes) {
  require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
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
