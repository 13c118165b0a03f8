# The cost of staging. docs/performance.md has the commands.
if(NOT RUNUP_HAVE_STAGING OR RUNUP_TEST_GPU_KOKKOS)
  return()
endif()

# It links runup's objects for the pointer query alone.
runup_add_test_program(staging_bench direct.c main.c staged.c LINK runup_objects MPI::MPI_C)
target_include_directories(staging_bench PRIVATE ../../sim)
add_dependencies(staging_bench runup_staging)
