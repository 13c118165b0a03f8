// Defines RUNUP_KOKKOS_ARCHITECTURES, as runup_kokkos_bridge has them.
#ifndef RUNUP_DETAIL_KOKKOS_ARCHITECTURE_HPP
#define RUNUP_DETAIL_KOKKOS_ARCHITECTURE_HPP

#include <Kokkos_Core.hpp>

#define RUNUP_SPELL(...) #__VA_ARGS__
#define RUNUP_TEXT_OF(...) RUNUP_SPELL(__VA_ARGS__)

#if defined(KOKKOS_ENABLE_CUDA)

#if defined(KOKKOS_IMPL_ARCH_NVIDIA_GPU) // from 4.1 on
#define RUNUP_KOKKOS_SM KOKKOS_IMPL_ARCH_NVIDIA_GPU
#elif defined(KOKKOS_ARCH_PASCAL60)
#define RUNUP_KOKKOS_SM 60
#elif defined(KOKKOS_ARCH_PASCAL61)
#define RUNUP_KOKKOS_SM 61
#elif defined(KOKKOS_ARCH_VOLTA70)
#define RUNUP_KOKKOS_SM 70
#elif defined(KOKKOS_ARCH_TURING75)
#define RUNUP_KOKKOS_SM 75
#elif defined(KOKKOS_ARCH_AMPERE80)
#define RUNUP_KOKKOS_SM 80
#elif defined(KOKKOS_ARCH_AMPERE86)
#define RUNUP_KOKKOS_SM 86
#elif defined(KOKKOS_ARCH_ADA89)
#define RUNUP_KOKKOS_SM 89
#elif defined(KOKKOS_ARCH_HOPPER90)
#define RUNUP_KOKKOS_SM 90
#endif

// Before 4.0, Kokkos aborts on a later major version too, as if it had no PTX.
#if defined(RUNUP_KOKKOS_SM) && KOKKOS_VERSION < 40000
#define RUNUP_KOKKOS_OWN "sm_" RUNUP_TEXT_OF(RUNUP_KOKKOS_SM) "-real"
#elif defined(RUNUP_KOKKOS_SM)
#define RUNUP_KOKKOS_OWN "sm_" RUNUP_TEXT_OF(RUNUP_KOKKOS_SM)
#endif

// Kokkos knows one architecture. Compiler flags can add more, and it then runs on those too.
#if defined(RUNUP_KOKKOS_OWN) && defined(__CUDA_ARCH_LIST__)
#define RUNUP_KOKKOS_ARCHITECTURES                                                                 \
  (sizeof RUNUP_TEXT_OF(__CUDA_ARCH_LIST__) > sizeof "1200" ? RUNUP_KOKKOS_OWN                     \
       "," RUNUP_TEXT_OF(__CUDA_ARCH_LIST__)                                                       \
                                                            : RUNUP_KOKKOS_OWN)
#elif defined(RUNUP_KOKKOS_OWN)
#define RUNUP_KOKKOS_ARCHITECTURES RUNUP_KOKKOS_OWN
#endif

#elif defined(KOKKOS_ENABLE_HIP)

#if defined(KOKKOS_ARCH_VEGA906) || defined(KOKKOS_ARCH_AMD_GFX906)
#define RUNUP_KOKKOS_ARCHITECTURES "gfx906"
#elif defined(KOKKOS_ARCH_VEGA908) || defined(KOKKOS_ARCH_AMD_GFX908)
#define RUNUP_KOKKOS_ARCHITECTURES "gfx908"
#elif defined(KOKKOS_ARCH_VEGA90A) || defined(KOKKOS_ARCH_AMD_GFX90A)
#define RUNUP_KOKKOS_ARCHITECTURES "gfx90a"
#elif defined(KOKKOS_ARCH_AMD_GFX942)
#define RUNUP_KOKKOS_ARCHITECTURES "gfx942"
#elif defined(KOKKOS_ARCH_NAVI1030) || defined(KOKKOS_ARCH_AMD_GFX1030)
#define RUNUP_KOKKOS_ARCHITECTURES "gfx1030"
#elif defined(KOKKOS_ARCH_NAVI1100) || defined(KOKKOS_ARCH_AMD_GFX1100)
#define RUNUP_KOKKOS_ARCHITECTURES "gfx1100"
#elif defined(KOKKOS_ARCH_AMD_GPU) // a string in later versions, and empty in earlier ones
#define RUNUP_KOKKOS_ARCHITECTURES "" KOKKOS_ARCH_AMD_GPU
#endif

#endif

#ifndef RUNUP_KOKKOS_ARCHITECTURES
#define RUNUP_KOKKOS_ARCHITECTURES ""
#endif

#endif
