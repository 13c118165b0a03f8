# Benchmarks are built with the tests, and run by hand.
runup_add_test_program(planner_bench planner_bench.c LINK runup_objects)
add_subdirectory(startup)
add_subdirectory(staging)
