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
add_subdirectory(abi)
add_subdirectory(check)
add_subdirectory(configure)
add_subdirectory(cxx)
add_subdirectory(differential)
add_subdirectory(doctor)
add_subdirectory(example)
add_subdirectory(exec)
add_subdirectory(fortran)
add_subdirectory(fuzz)
add_subdirectory(guest)
add_subdirectory(hook) # after fortran, which chooses the Fortran compiler of MPI
add_subdirectory(intel-mpi)
add_subdirectory(launch)
add_subdirectory(layers)
add_subdirectory(level-zero)
add_subdirectory(meeting)
add_subdirectory(mixed)
add_subdirectory(network)
add_subdirectory(offload)
add_subdirectory(package)
add_subdirectory(parthenon)
add_subdirectory(placement)
add_subdirectory(plan)
add_subdirectory(programs)
add_subdirectory(python)
add_subdirectory(scale)
add_subdirectory(slurm)
add_subdirectory(soak)
add_subdirectory(staging)
add_subdirectory(startup)
add_subdirectory(stuck)
add_subdirectory(subproject)
add_subdirectory(triage)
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
