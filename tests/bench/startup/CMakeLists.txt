# The cost of starting through runup. docs/performance.md has the commands.
add_executable(query_bench query_bench.c)
target_link_libraries(query_bench PRIVATE runup)

if(NOT RUNUP_DEVICE STREQUAL "cuda" OR NOT RUNUP_HAVE_MPI)
  return()
endif()

add_executable(bench_with_runup with_runup.c)
target_link_libraries(bench_with_runup PRIVATE runup)

add_executable(bench_by_hand by_hand.c)
target_link_libraries(bench_by_hand PRIVATE runup_device_headers runup_dep::cuda MPI::MPI_C)
if(RUNUP_HAVE_KOKKOS)
  target_sources(bench_by_hand PRIVATE by_hand_kokkos.cpp)
  target_compile_definitions(bench_by_hand PRIVATE WITH_KOKKOS)
  target_link_libraries(bench_by_hand PRIVATE Kokkos::kokkos)
endif()

add_executable(startup_bench startup_bench.c)
add_dependencies(startup_bench bench_with_runup bench_by_hand)
