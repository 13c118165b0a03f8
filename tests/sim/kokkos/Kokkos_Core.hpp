// A stand-in for Kokkos 4.3 with its CUDA or HIP back end, for the simulated GPU.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#define KOKKOS_VERSION 40301
#ifdef KOKKOS_ENABLE_CUDA
#define KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC
#define KOKKOS_IMPL_ARCH_NVIDIA_GPU 80
#elif !defined(__HIPCC__) && !defined(BUILDING_STAND_IN)
#error "Like the real Kokkos for HIP, this one must be compiled as HIP."
#else
#define KOKKOS_ARCH_AMD_GPU
#define KOKKOS_ARCH_AMD_GFX90A
#endif
#define KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
#define KOKKOS_LAMBDA [=]

namespace Kokkos {

class InitializationSettings {
public:
  InitializationSettings &set_device_id(int id) {
    device_id = id;
    return *this;
  }
  bool has_device_id() const {
    return device_id.has_value();
  }
  int get_device_id() const {
    return device_id.value_or(-1);
  }

private:
  std::optional<int> device_id;
};

void initialize(int &argc, char **argv);
void initialize(const InitializationSettings &settings = InitializationSettings());
bool is_initialized() noexcept;
bool is_finalized() noexcept;
void finalize();
void fence(const std::string &label = "");

namespace Impl {
enum class Memory { host, device, pinned };

void *allocate(Memory memory, std::size_t bytes);
void release(Memory memory, void *pointer);
void copy(void *to, const void *from, std::size_t bytes);
void clear(void *to, std::size_t bytes);
// Kernels run on the CPU. Within one, this gives the bytes behind a device pointer.
void *reachable(void *pointer);
void set_in_kernel(bool inside);

template <Memory Kind> struct Space {
  using memory_space = Space;
  static constexpr Memory kind = Kind;
};
} // namespace Impl

using HostSpace = Impl::Space<Impl::Memory::host>;
using GpuSpace = Impl::Space<Impl::Memory::device>;
using SharedHostPinnedSpace = Impl::Space<Impl::Memory::pinned>;

struct AnonymousSpace {
  using memory_space = AnonymousSpace;
};
struct LayoutLeft {};

template <class From, class To> struct SpaceAccessibility {
  static_assert(std::is_same_v<From, HostSpace>);
  static constexpr bool accessible = !std::is_same_v<To, GpuSpace>;
};

class DefaultExecutionSpace {
public:
  using memory_space = GpuSpace;
  DefaultExecutionSpace();
#ifdef KOKKOS_ENABLE_CUDA
  int cuda_device() const {
    return device;
  }
#else
  int hip_device() const {
    return device;
  }
#endif

private:
  int device;
};

template <class Space = GpuSpace>
void *kokkos_malloc(const std::string & /*label*/, std::size_t bytes) {
  return Impl::allocate(Space::memory_space::kind, bytes);
}

template <class Space = GpuSpace> void kokkos_free(void *pointer) {
  Impl::release(Space::memory_space::kind, pointer);
}

enum MemoryTraitsFlags { Unmanaged = 1 };
template <unsigned Flags> struct MemoryTraits {};
using MemoryUnmanaged = MemoryTraits<Unmanaged>;

// One dimension only. The space may follow a layout, or be followed by traits.
template <class Pointer, class First = GpuSpace, class Second = void> class View {
  using Space = std::conditional_t<std::is_same_v<First, LayoutLeft>, Second, First>;
  template <class, class, class> friend class View;

public:
  using value_type = std::remove_pointer_t<Pointer>;
  using non_const_data_type = Pointer;
  using array_layout = LayoutLeft;
  using memory_space = typename Space::memory_space;

  View() = default;
  template <class... Other>
  View(const View<Pointer, Other...> &other) : elements(other.elements), length(other.length) {
    using Theirs = typename View<Pointer, Other...>::memory_space;
    static_assert(std::is_same_v<Theirs, memory_space> || std::is_same_v<Theirs, AnonymousSpace> ||
                  std::is_same_v<memory_space, AnonymousSpace>);
  }
  View(Pointer memory, std::size_t count) : elements(memory, [](Pointer) {}), length(count) {}
  View(const std::string &label, std::size_t count)
      : elements(static_cast<Pointer>(kokkos_malloc<Space>(label, count * sizeof(value_type))),
                 kokkos_free<Space>),
        length(count) {
    Impl::clear(data(), count * sizeof(value_type));
  }

  Pointer data() const {
    return elements.get();
  }
  std::size_t size() const {
    return length;
  }
  value_type &operator()(std::size_t index) const {
    return static_cast<Pointer>(Impl::reachable(data()))[index];
  }

private:
  std::shared_ptr<value_type> elements;
  std::size_t length = 0;
};

template <class To, class From> void deep_copy(const To &to, const From &from) {
  Impl::copy(to.data(), from.data(), to.size() * sizeof(typename To::value_type));
}

template <class Source> auto create_mirror_view(const Source &source) {
  return View<typename Source::value_type *, HostSpace>("mirror", source.size());
}

template <class Body>
void parallel_for(const std::string & /*label*/, std::size_t count, const Body &body) {
  Impl::set_in_kernel(true);
  for (std::size_t i = 0; i < count; i++)
    body(static_cast<int>(i));
  Impl::set_in_kernel(false);
}

template <class Body, class Sum>
void parallel_reduce(const std::string &label, std::size_t count, const Body &body, Sum &sum) {
  sum = Sum();
  parallel_for(label, count, [&](int i) { body(i, sum); });
}

} // namespace Kokkos
