set(cli "${PROJECT_SOURCE_DIR}/src/cli")
set(sources cpus_test.cpp meeting_test.cpp node_map_test.cpp offers_test.cpp planner_test.cpp
  "${cli}/node_map.c" "${cli}/node_map_svg.c" "${cli}/node_map_text.c")
if(RUNUP_HAVE_HWLOC)
  list(APPEND sources layout_test.cpp plan_test.cpp split_test.cpp)
endif()
runup_add_unit_tests(placement ${sources})
