# Each build registers the tests that its own configuration can run. Test folders can read:
#   RUNUP_TEST_MPI       openmpi4, openmpi5 (or later), mpich, other or none
#   RUNUP_TEST_MPI_CUDA  this Open MPI was built with CUDA support
#   RUNUP_TEST_FULL      this build carries the unit tests and the cases that any MPI would do for
#   RUNUP_TEST_PREFIX    what goes before a test's name: "<leg>/" or nothing
#   RUNUP_SHARED_DIR     an optional folder of recorded launches and topologies
set(RUNUP_SHARED_DIR "" CACHE PATH "Optional folder of extra test data")

enable_language(CXX)
add_compile_definitions(OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>) # optimising GoogleTest and Kokkos only takes time

include(cmake/Launcher.cmake)
include(cmake/Jobs.cmake)
include(cmake/Legs.cmake)

set(folders sim launch)
if(NOT RUNUP_TEST_SMOKE)
  list(APPEND folders ranks ../docs/examples package)
endif()
if(RUNUP_TEST_FULL)
  find_package(GTest QUIET)
  if(GTest_FOUND)
    include(GoogleTest)
    list(APPEND folders unit)
  else()
    runup_add_skip(unit "GoogleTest is missing (libgtest-dev, libgmock-dev)")
  endif()
endif()
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder} ${name})
  endif()
endforeach()
