# Builds of this project in other configurations, nested in this one. Their tests join this build's
# ctest run as "<configuration>/<test>". RUNUP_TEST_CONFIGURATIONS picks them: names, `core` for
# what CI runs, or `all`. The target configuration-<name> builds one.
set(RUNUP_TEST_CONFIGURATIONS "" CACHE STRING
  "Other configurations to build and test: core, all, or their names")
set(RUNUP_TEST_OPENMPI5_ROOT "" CACHE PATH "Prefix of a CUDA-aware Open MPI 5, for cuda-openmpi5")
set(RUNUP_TEST_MPICH5_ROOT "" CACHE PATH "Prefix of an MPICH with the standard ABI, for cuda-mpich5-abi")
set(RUNUP_TEST_INTEL_MPI_ROOT "" CACHE PATH "Prefix of Intel MPI, which runs the programs built for MPICH")

if(NOT DEFINED RUNUP_TEST_FULL)
  set(RUNUP_TEST_FULL ON)
endif()
if(NOT RUNUP_TEST_CONFIGURATIONS)
  return()
endif()

include(ExternalProject)

# What the configurations can need. Each is true where it was found.
runup_find_cuda()
runup_find_hip()
runup_find_level_zero()
runup_find_package(hwloc HWLOC)
runup_locate_kokkos(have_kokkos)
find_program(have_openmpi mpicc.openmpi NO_CACHE)
find_program(have_mpich mpicc.mpich NO_CACHE)
if(RUNUP_TEST_OPENMPI5_ROOT)
  find_program(have_openmpi5 mpicc NO_CACHE NO_DEFAULT_PATH PATHS "${RUNUP_TEST_OPENMPI5_ROOT}/bin")
endif()
find_program(have_mpich5 mpicc_abi NO_CACHE NO_DEFAULT_PATH PATHS "${RUNUP_TEST_MPICH5_ROOT}/bin")
find_program(have_hipcc hipcc NO_CACHE HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin)
find_program(have_nvcc nvcc NO_CACHE
  HINTS ENV CUDAToolkit_ROOT "${RUNUP_CUDA_INCLUDE_DIR}/.." /usr/local/cuda PATH_SUFFIXES bin)
set(have_host ON)
set(have_serial ON)
set(have_cuda ${RUNUP_CUDA_FOUND})
set(have_hip ${RUNUP_HIP_FOUND})
set(have_level-zero ${RUNUP_LEVEL_ZERO_FOUND})
set(have_hwloc ${RUNUP_HWLOC_FOUND})
if(RUNUP_TEST_GPU_KOKKOS)
  set(have_kokkos OFF)
endif()

# Ubuntu 24.04's MPICH was built for PMIx, so its own mpiexec starts N worlds of one rank.
execute_process(COMMAND mpichversion OUTPUT_VARIABLE mpich_build ERROR_QUIET)
if(mpich_build MATCHES "--with-pmix=/")
  set(have_mpich OFF)
endif()

set(hint_cuda "the CUDA runtime (set CUDAToolkit_ROOT, or put micromamba on the path for quickstart.sh)")
set(hint_hip "the HIP runtime (libamdhip64-dev)")
set(hint_level-zero "the Level Zero loader (libze-dev)")
set(hint_hwloc "hwloc (libhwloc-dev)")
set(hint_kokkos "a host-only Kokkos (libtrilinos-kokkos-dev)")
set(hint_openmpi "mpicc.openmpi (libopenmpi-dev)")
set(hint_mpich "an mpicc.mpich that was not built for PMIx (libmpich-dev)")
set(hint_openmpi5
  "a CUDA-aware Open MPI 5 (set RUNUP_TEST_OPENMPI5_ROOT, or put micromamba on the path for quickstart.sh)")
set(hint_mpich5
  "MPICH 5's mpicc_abi (set RUNUP_TEST_MPICH5_ROOT, or put micromamba on the path for quickstart.sh)")
set(hint_hipcc "hipcc (hipcc, rocm-device-libs)")

set(inherited "")
foreach(variable CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_BUILD_TYPE
    CMAKE_Fortran_COMPILER CMAKE_C_COMPILER_LAUNCHER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_PREFIX_PATH
    CMAKE_EXPORT_COMPILE_COMMANDS RUNUP_WERROR RUNUP_BUILD_TOOLS RUNUP_SHARED_DIR RUNUP_TEST_PIP_ROOT
    RUNUP_LEVEL_ZERO_INCLUDE_DIR RUNUP_LEVEL_ZERO_LIBRARY
    RUNUP_CUDA_INCLUDE_DIR RUNUP_CUDA_LIBRARY RUNUP_HIP_INCLUDE_DIR RUNUP_HIP_LIBRARY
    RUNUP_HWLOC_INCLUDE_DIR RUNUP_HWLOC_LIBRARY RUNUP_JANSSON_INCLUDE_DIR RUNUP_JANSSON_LIBRARY)
  if(${variable})
    string(REPLACE ";" "|" value "${${variable}}")
    list(APPEND inherited "-D${variable}=${value}")
  endif()
endforeach()

# Builds take turns at the terminal, each with all the cores; configuring overlaps with them.
function(runup_nested_build name source)
  ExternalProject_Add(configuration-${name}
    SOURCE_DIR "${source}"
    BINARY_DIR "${PROJECT_BINARY_DIR}/configurations/${name}"
    PREFIX "${PROJECT_BINARY_DIR}/configurations/.steps"
    LIST_SEPARATOR |
    BUILD_ALWAYS ON
    USES_TERMINAL_BUILD ON
    CMAKE_ARGS --no-warn-unused-cli --log-level=WARNING ${inherited} ${ARGN})
endfunction()

# Builds the stand-in Kokkos, and gives the options for using it through the vendor's compiler.
function(runup_stand_in_kokkos device result)
  string(TOUPPER ${device} DEVICE)
  set(prefix "${PROJECT_BINARY_DIR}/configurations/${device}-kokkos/prefix")
  set(language CXX)
  set(options -DRUNUP_WITH_KOKKOS=ON "-DKokkos_ROOT=${prefix}")
  if(device STREQUAL "hip")
    list(APPEND options "-DCMAKE_CXX_COMPILER=${have_hipcc}")
  elseif(have_nvcc)
    set(language CUDA)
    list(APPEND options "-DCMAKE_CUDA_COMPILER=${have_nvcc}" -DCMAKE_CUDA_ARCHITECTURES=80)
  else()
    runup_add_skip(nvcc "without nvcc, the stand-in Kokkos is used through the host's compiler")
  endif()
  runup_nested_build(${device}-kokkos "${PROJECT_SOURCE_DIR}/tests/sim/kokkos" -DDEVICE=${DEVICE}
    -DCOMPILE_LANGUAGE=${language} "-DCMAKE_INSTALL_PREFIX=${prefix}" -DCMAKE_INSTALL_MESSAGE=NEVER)
  set(${result} ${options} DEPENDS configuration-${device}-kokkos PARENT_SCOPE)
endfunction()

# runup_add_configuration(name device mpi [KOKKOS | STANDIN_KOKKOS] [STATIC] [NO_HWLOC] [FORTRAN]
#                         [OFFLOAD] [INTEL_MPI] [SANITIZE] [MAIN | FULL | SMOKE] [CORE topic...])
# The first MAIN configuration that can be built gets the full set of tests, and so does a FULL one.
# A SMOKE one only runs `runup doctor`, and a STATIC one adds the package tests. `core` has those
# with CORE, and of each the topics in which it differs from the main one.
function(runup_add_configuration name device mpi)
  cmake_parse_arguments(arg
    "KOKKOS;STANDIN_KOKKOS;STATIC;NO_HWLOC;FORTRAN;OFFLOAD;INTEL_MPI;SANITIZE;MAIN;FULL;SMOKE" "" CORE ${ARGN})
  set(known_configurations ${known_configurations} ${name} PARENT_SCOPE)
  set(topics "")
  if(NOT name IN_LIST RUNUP_TEST_CONFIGURATIONS AND NOT "all" IN_LIST RUNUP_TEST_CONFIGURATIONS)
    if(NOT "core" IN_LIST RUNUP_TEST_CONFIGURATIONS OR NOT arg_CORE)
      return()
    endif()
    list(JOIN arg_CORE | topics)
    set(arg_FULL OFF)
  endif()

  set(needs ${device} ${mpi})
  set(options -DRUNUP_BACKEND=${device})
  if(mpi STREQUAL "serial")
    list(APPEND options -DRUNUP_WITH_MPI=OFF)
  else()
    list(APPEND options -DRUNUP_WITH_MPI=ON "-DMPI_C_COMPILER=${have_${mpi}}")
  endif()
  if(arg_MAIN AND RUNUP_TEST_GPU_KOKKOS) # the outer build has the Kokkos tests
    set(arg_KOKKOS OFF)
  endif()
  if(arg_KOKKOS)
    list(APPEND needs kokkos)
    list(APPEND options -DRUNUP_WITH_KOKKOS=ON "-DKokkos_DIR=${have_kokkos}")
  elseif(arg_STANDIN_KOKKOS AND device STREQUAL "hip")
    list(APPEND needs hipcc)
  elseif(NOT arg_STANDIN_KOKKOS)
    list(APPEND options -DRUNUP_WITH_KOKKOS=OFF)
  endif()
  string(TOUPPER ${mpi} MPI)
  if(arg_NO_HWLOC)
    list(APPEND options -DRUNUP_WITH_HWLOC=OFF)
  elseif(RUNUP_TEST_${MPI}_ROOT AND EXISTS "${RUNUP_TEST_${MPI}_ROOT}/include/hwloc.h")
    # This MPI brings its own hwloc, and a process can hold only one.
    list(APPEND options "-DRUNUP_HWLOC_INCLUDE_DIR=${RUNUP_TEST_${MPI}_ROOT}/include"
      "-DRUNUP_HWLOC_LIBRARY=${RUNUP_TEST_${MPI}_ROOT}/lib/libhwloc.so")
  else()
    list(APPEND needs hwloc)
  endif()
  if(NOT arg_FORTRAN OR NOT RUNUP_HAVE_FORTRAN)
    list(APPEND options -DRUNUP_WITH_FORTRAN=OFF)
  endif()
  if(arg_STATIC)
    list(APPEND options -DBUILD_SHARED_LIBS=OFF)
  endif()
  foreach(need IN LISTS needs)
    if(NOT have_${need})
      runup_add_skip(${name} "this configuration needs ${hint_${need}}")
      return()
    endif()
  endforeach()

  set(full ${arg_FULL})
  if(arg_MAIN AND NOT main_configuration)
    set(full ON)
    set(topics "")
    set(main_configuration ${name} PARENT_SCOPE)
    # The outer build is often this very configuration, which is then not built twice.
    if(device STREQUAL RUNUP_DEVICE AND RUNUP_TEST_LAUNCHER MATCHES "\\.${mpi}$" AND RUNUP_HAVE_MPI
        AND RUNUP_HAVE_KOKKOS AND RUNUP_HAVE_HWLOC AND RUNUP_LIBRARY_TYPE STREQUAL "SHARED")
      set(own_configuration ${name} PARENT_SCOPE)
      return()
    endif()
  endif()
  if(arg_OFFLOAD AND (arg_FULL OR NOT full)) # the one with all tests keeps the defaults
    list(APPEND options -DRUNUP_WITH_OPENACC=ON -DRUNUP_WITH_OPENMP=ON)
  endif()
  if(arg_SANITIZE)
    list(APPEND options -DRUNUP_SANITIZE=address,undefined)
    set(full ${arg_KOKKOS})
    if(topics) # sweeps over the recorded nodes would take minutes here
      list(APPEND options -DRUNUP_SHARED_DIR=)
    endif()
  endif()
  if(topics)
    list(APPEND options -DCMAKE_BUILD_TYPE=Debug) # which halves the time of building
  endif()
  if(arg_STANDIN_KOKKOS)
    runup_stand_in_kokkos(${device} kokkos_options)
    list(APPEND options ${kokkos_options})
  endif()
  if(arg_INTEL_MPI)
    list(PREPEND options "-DRUNUP_TEST_INTEL_MPI_ROOT=${RUNUP_TEST_INTEL_MPI_ROOT}" -DRUNUP_TEST_INTEL_MPI=ON)
  endif()
  runup_nested_build(${name} "${PROJECT_SOURCE_DIR}" -DRUNUP_TEST_PREFIX=${name}/
    -DRUNUP_TEST_TOPICS=${topics} -DRUNUP_TEST_FULL=${full} -DRUNUP_TEST_SMOKE=${arg_SMOKE} ${options} INSTALL_COMMAND ":")

  set(folder "${PROJECT_BINARY_DIR}/configurations/${name}")
  file(CONFIGURE OUTPUT configuration-${name}.cmake CONTENT [[
if(EXISTS "@folder@/CTestTestfile.cmake")
  subdirs("@folder@")
else()
  add_test(@name@ configuration-@name@-is-not-built)
endif()
]] @ONLY)
  set_property(DIRECTORY APPEND PROPERTY
    TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/configuration-${name}.cmake")
endfunction()

runup_add_configuration(cuda-openmpi        cuda openmpi  KOKKOS MAIN FORTRAN CORE all)
runup_add_configuration(cuda-openmpi-static cuda openmpi  KOKKOS STATIC SMOKE FORTRAN)
runup_add_configuration(cuda-mpich          cuda mpich    FORTRAN OFFLOAD INTEL_MPI
  CORE check doctor exec fortran hook intel-mpi meeting offload package placement python slurm staging startup watch)
runup_add_configuration(cuda-mpich5-abi     cuda mpich5)
runup_add_configuration(cuda-openmpi5       cuda openmpi5
  CORE check doctor staging startup triage watch)
runup_add_configuration(cuda-standin-kokkos cuda openmpi  STANDIN_KOKKOS
  CORE check cxx example parthenon startup)
runup_add_configuration(cuda-serial         cuda serial   FORTRAN)
runup_add_configuration(cuda-serial-kokkos  cuda serial   KOKKOS SMOKE)
runup_add_configuration(hip-openmpi         hip  openmpi  KOKKOS MAIN FORTRAN OFFLOAD
  CORE check exec offload placement staging startup watch)
runup_add_configuration(hip-mpich           hip  mpich    SMOKE)
runup_add_configuration(hip-standin-kokkos  hip  openmpi  STANDIN_KOKKOS)
runup_add_configuration(hip-serial          hip  serial   SMOKE)
runup_add_configuration(hip-serial-kokkos   hip  serial   KOKKOS SMOKE)
runup_add_configuration(level-zero-mpich    level-zero mpich FULL FORTRAN OFFLOAD INTEL_MPI
  CORE level-zero offload smoke staging watch)
runup_add_configuration(host-openmpi        host openmpi  KOKKOS MAIN FORTRAN)
runup_add_configuration(host-mpich          host mpich    NO_HWLOC SMOKE)
runup_add_configuration(host-serial         host serial   NO_HWLOC STATIC
  CORE abi smoke startup)
runup_add_configuration(host-serial-kokkos  host serial   KOKKOS SMOKE)
runup_add_configuration(sanitize            cuda openmpi  KOKKOS SANITIZE
  CORE fuzz plan staging watch)
# MPI leaks, so only this one looks for leaks.
runup_add_configuration(sanitize-serial     cuda serial   SANITIZE FORTRAN)

foreach(name IN LISTS RUNUP_TEST_CONFIGURATIONS)
  if(NOT name IN_LIST known_configurations AND NOT name MATCHES "^(core|all)$")
    list(JOIN known_configurations ", " known_configurations)
    message(FATAL_ERROR
      "RUNUP_TEST_CONFIGURATIONS has \"${name}\"; the configurations are: core, all, ${known_configurations}.")
  endif()
endforeach()

if(own_configuration)
  set(RUNUP_TEST_PREFIX ${own_configuration}/)
elseif(main_configuration)
  set(RUNUP_TEST_FULL OFF)
endif()
