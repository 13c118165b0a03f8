# Each build registers the tests that its own configuration can run. Test folders can read:
#   RUNUP_TEST_MPI       openmpi4, openmpi5 (or later), mpich, other or none
#   RUNUP_TEST_MPI_CUDA  this Open MPI was built with CUDA support
#   RUNUP_TEST_FULL      this build has the unit tests, and the jobs that do not depend on the MPI
#   RUNUP_TEST_TOPICS    if it is set, only the jobs of these topics are registered
#   RUNUP_TEST_SMOKE     this build has only the smoke tests and, if it is static, the package tests
#   RUNUP_TEST_GPU_KOKKOS, RUNUP_TEST_STAND_IN_KOKKOS   see support/kokkos.cmake
#   RUNUP_TEST_PREFIX    what goes before a test's name: "<configuration>/" or nothing
#   RUNUP_SHARED_DIR     an optional folder of real nodes' topologies
set(RUNUP_SHARED_DIR "" CACHE PATH "Optional folder of extra test data")

enable_language(CXX)
add_compile_definitions(OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
# Optimising GoogleTest and Kokkos only takes time, but nvcc complains of a second -O.
if(NOT RUNUP_KOKKOS_DEVICE STREQUAL "cuda")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

# This folder as a glob pattern. Unescaped, a [ in its path would match no file, and tests would vanish.
string(REPLACE "[" "[[]" tests_glob "${CMAKE_CURRENT_SOURCE_DIR}")

include(support/launcher.cmake)
include(support/jobs.cmake)
include(level-zero/left_out.cmake)
include(support/programs.cmake)
include(support/arguments.cmake)
include(support/wording.cmake)
include(support/kokkos.cmake)
include(support/configurations.cmake)
if(NOT RUNUP_KOKKOS_DEVICE MATCHES "^(host|cuda|hip)$")
  runup_add_skip(this-kokkos "the simulated GPU cannot run a Kokkos for ${RUNUP_KOKKOS_DEVICE}")
  return()
endif()

# A topic's folder returns at once if this build cannot run its tests.
add_subdirectory(sim)
add_subdirectory(smoke)
if(RUNUP_TEST_SMOKE)
  add_subdirectory(package)
  return()
endif()

add_subdirectory(support)
# hook comes after fortran, which chooses the Fortran compiler of MPI.
foreach(topic abi check configure cxx differential doctor example exec fortran fuzz guest hook
    intel-mpi launch layers level-zero meeting mixed network offload package parthenon placement plan
    programs python scale slurm soak staging startup stuck subproject triage watch)
  if(RUNUP_TEST_TOPICS AND NOT topic IN_LIST RUNUP_TEST_TOPICS)
    add_subdirectory(${topic} EXCLUDE_FROM_ALL) # other topics' jobs may still need its programs
  else()
    add_subdirectory(${topic})
  endif()
endforeach()
if(RUNUP_TEST_FULL)
  if(NOT RUNUP_DEVICE STREQUAL "level-zero") # the benchmarks need streams
    add_subdirectory(bench)
  endif()
  add_subdirectory(hardware)
  find_package(GTest QUIET)
  if(TARGET GTest::gmock)
    include(GoogleTest)
    add_subdirectory(unit)
  else()
    runup_add_skip(unit "GoogleTest is missing (libgtest-dev, libgmock-dev)")
  endif()
endif()
