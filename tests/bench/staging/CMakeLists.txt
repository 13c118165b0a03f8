# The cost of staging. docs/performance.md has the commands.
if(NOT RUNUP_HAVE_STAGING OR RUNUP_TEST_GPU_KOKKOS)
  return()
endif()
include_directories(../../hardware ../../sim $<TARGET_PROPERTY:runup,INTERFACE_INCLUDE_DIRECTORIES>)

# It links runup's objects for the pointer query alone.
runup_add_test_program(direct_bench direct_bench.c LINK runup_objects MPI::MPI_C)
add_dependencies(direct_bench runup_staging)

if(RUNUP_DEVICE STREQUAL "cuda")
  set(libraries runup_device_headers runup_dep::cuda MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
  runup_add_test_program(bench_staged ranks.c ../../support/exchanges.c LINK runup::staging ${libraries})
  runup_add_test_program(bench_unstaged ranks.c ../../support/exchanges.c LINK ${libraries})
  runup_add_test_program(staging_bench staging_bench.c ../../support/exchanges.c LINK ${libraries})
  add_dependencies(staging_bench bench_staged bench_unstaged)
endif()
