# Benchmarks are built with the tests, and run by hand.
add_executable(planner_bench planner_bench.c)
target_link_libraries(planner_bench PRIVATE runup_objects)
add_subdirectory(startup)
