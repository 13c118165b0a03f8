# The cost of starting through runup. docs/performance.md has the commands.
runup_add_test_program(query_bench query_bench.c LINK runup)

if(NOT RUNUP_DEVICE STREQUAL "cuda" OR NOT RUNUP_HAVE_MPI)
  return()
endif()

runup_add_test_program(bench_with_runup with_runup.c LINK runup)

runup_add_test_program(bench_by_hand by_hand.c LINK runup_device_headers runup_dep::cuda MPI::MPI_C)
if(RUNUP_HAVE_KOKKOS)
  target_sources(bench_by_hand PRIVATE by_hand_kokkos.cpp)
  target_compile_definitions(bench_by_hand PRIVATE WITH_KOKKOS)
  target_link_libraries(bench_by_hand PRIVATE Kokkos::kokkos)
endif()

runup_add_test_program(startup_bench startup_bench.c)
add_dependencies(startup_bench bench_with_runup bench_by_hand)
