# Each build registers the tests that its own configuration can run. Test folders can read:
#   RUNUP_TEST_MPI       openmpi4, openmpi5 (or later), mpich, other or none
#   RUNUP_TEST_MPI_CUDA  this Open MPI was built with CUDA support
#   RUNUP_TEST_FULL      this build carries the unit tests and the cases that any MPI would do for
#   RUNUP_TEST_GPU_KOKKOS, RUNUP_TEST_STAND_IN_KOKKOS   see cmake/Kokkos.cmake
#   RUNUP_TEST_PREFIX    what goes before a test's name: "<leg>/" or nothing
#   RUNUP_SHARED_DIR     an optional folder of real nodes' topologies
set(RUNUP_SHARED_DIR "" CACHE PATH "Optional folder of extra test data")

enable_language(CXX)
add_compile_definitions(OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
# Optimising GoogleTest and Kokkos only takes time, but nvcc complains of a second -O.
if(NOT RUNUP_KOKKOS_DEVICE STREQUAL "cuda")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

include(cmake/Launcher.cmake)
include(cmake/Jobs.cmake)
include(cmake/Kokkos.cmake)
include(cmake/Legs.cmake)
if(NOT RUNUP_KOKKOS_DEVICE MATCHES "^(host|cuda|hip)$")
  runup_add_skip(this-kokkos "the simulated GPU cannot run a Kokkos for ${RUNUP_KOKKOS_DEVICE}")
  return()
endif()

add_subdirectory(sim)
add_subdirectory(launch)
if((RUNUP_TEST_FULL OR RUNUP_TEST_GPU_KOKKOS OR RUNUP_LIBRARY_TYPE STREQUAL "STATIC")
    AND NOT RUNUP_SANITIZE)
  add_subdirectory(package)
endif()
if(RUNUP_TEST_SMOKE)
  return()
endif()

add_subdirectory(ranks)
add_subdirectory(slurm)
add_subdirectory(soak)
add_subdirectory(scale)
add_subdirectory(fuzz)
add_subdirectory(languages)
add_subdirectory(../docs/examples examples)
if(RUNUP_TEST_FULL)
  add_subdirectory(bench)
  add_subdirectory(hardware)
  find_package(GTest QUIET)
  if(TARGET GTest::gmock)
    include(GoogleTest)
    add_subdirectory(unit)
  else()
    runup_add_skip(unit "GoogleTest is missing (libgtest-dev, libgmock-dev)")
  endif()
endif()
add_subdirectory(adoption)
