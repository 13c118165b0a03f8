# The GPU vendors, in the order in which RUNUP_BACKEND=auto looks for them. An entry is
#
#   runup_vendor(<back end> <company> <what is missing if it is not found> [KOKKOS_LINKS_DRIVER]
#                MPI_NAMES <x of each MPIX_Query_<x>_support, Open MPI's first>...
#                [KOKKOS <Kokkos's back end for it, if that has another name>]
#                [DEFINITIONS <for its headers>...] [LANGUAGE <CMake's for it>] [PARENT_HAS <name>...])
#
# with a macro runup_find_<back end>, which calls runup_find_library. The sources that go with it
# are backends/vendor/<company>.c, in lower case, and backends/device/<back end>.c, with _ for -. A parent
# project is taken to use the vendor's GPUs if it has enabled that language, or has a variable or target that
# PARENT_HAS names.
include(RunupFind)

set(RUNUP_GPU_BACKENDS "")
set(RUNUP_VENDORS "")
set(RUNUP_SIGNS_OF_GPU_USE "")
set(RUNUP_GPU_LANGUAGES "")
macro(runup_vendor backend company missing)
  list(APPEND RUNUP_GPU_BACKENDS ${backend})
  list(APPEND RUNUP_VENDORS ${company})
  set(runup_${backend}_MISSING "${missing}")
  cmake_parse_arguments(runup_${backend} KOKKOS_LINKS_DRIVER "LANGUAGE;KOKKOS" "DEFINITIONS;MPI_NAMES;PARENT_HAS" ${ARGN})
  list(APPEND RUNUP_SIGNS_OF_GPU_USE ${runup_${backend}_PARENT_HAS})
  list(APPEND RUNUP_GPU_LANGUAGES ${runup_${backend}_LANGUAGE})
endmacro()

# "a, b or c"
function(runup_alternatives result)
  list(JOIN ARGN ", " text)
  string(REGEX REPLACE ", ([^,]+)$" " or \\1" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# `host` if there is none.
function(runup_first_backend_found result)
  set(${result} host PARENT_SCOPE)
  foreach(backend IN LISTS RUNUP_GPU_BACKENDS)
    string(TOUPPER ${backend} BACKEND)
    string(MAKE_C_IDENTIFIER ${BACKEND} BACKEND)
    cmake_language(CALL runup_find_${BACKEND}) # the names of commands have no letter case
    if(RUNUP_${BACKEND}_FOUND)
      set(${result} ${backend} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

runup_vendor(cuda NVIDIA "cuda_runtime_api.h and libcudart, which were not found. Set CUDAToolkit_ROOT."
  MPI_NAMES cuda KOKKOS_LINKS_DRIVER LANGUAGE CUDA PARENT_HAS CUDAToolkit_BIN_DIR CUDA_TOOLKIT_ROOT_DIR CUDA::cudart)
# FindCUDAToolkit insists on nvcc, which a C caller of the runtime does not need.
macro(runup_find_cuda)
  find_program(RUNUP_NVCC nvcc)
  mark_as_advanced(RUNUP_NVCC)
  set(nvcc_prefixes "")
  if(RUNUP_NVCC)
    file(REAL_PATH "${RUNUP_NVCC}" nvcc)
    cmake_path(SET nvcc_prefixes NORMALIZE "${nvcc}/../..")
    list(APPEND nvcc_prefixes "${nvcc_prefixes}../cuda") # the NVIDIA HPC SDK's layout
  endif()
  runup_find_library(cuda cuda_runtime_api.h cudart ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_ROOT}
    $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${nvcc_prefixes} /usr/local/cuda)
endmacro()

runup_vendor(hip AMD
  "hip/hip_runtime_api.h and libamdhip64, which were not found. Set ROCM_PATH, or install libamdhip64-dev."
  MPI_NAMES rocm hip DEFINITIONS __HIP_PLATFORM_AMD__=1 LANGUAGE HIP PARENT_HAS hip_DIR hip::host)
# HIP's own package wants hipcc's clang and the device libraries; the runtime alone is enough.
macro(runup_find_hip)
  runup_find_library(hip hip/hip_runtime_api.h amdhip64 ${hip_ROOT} ${ROCM_PATH} $ENV{HIP_PATH}
    $ENV{ROCM_PATH} /opt/rocm)
endmacro()

runup_vendor(level-zero Intel
  "level_zero/ze_api.h and libze_loader, which were not found. Set LEVEL_ZERO_ROOT, or install libze-dev."
  MPI_NAMES ze KOKKOS sycl)
macro(runup_find_level_zero)
  runup_find_library(level-zero level_zero/ze_api.h ze_loader)
endmacro()
