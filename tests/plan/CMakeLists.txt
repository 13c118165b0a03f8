# The plan command. Its maps are checked in tests/unit/placement.
if(NOT RUNUP_BUILD_TOOLS)
  return()
endif()

set(node --topology "${two_domains_xml}")
function(plan name)
  cmake_parse_arguments(PARSE_ARGV 1 job "" "" FLAGS)
  runup_add_job(NAME plan.${name} NO_LAUNCHER ${job_UNPARSED_ARGUMENTS}
    COMMAND runup_cli plan ${job_FLAGS})
endfunction()

if(NOT RUNUP_HAVE_HWLOC)
  plan(without-hwloc FAILS EXPECT "built without hwloc" FLAGS ${node} --ranks 2)
  return()
endif()

plan(map EXPECT "^node: 2 ranks on 2 of 4 GPUs\n.*rank 0  CPUs 1  device 2  0000:a2:00.0  mlx5_1\n"
  FLAGS ${node} --cpus 1:0)
if(NOT RUNUP_TEST_FULL)
  return()
endif()

plan(json EXPECT "^.\n  \"schema\": 1,\n  \"ranks\": .*\"cpus\": \"0-1\".*\"pci\": \"0000:a2:00.0\""
  REJECT NUMA a3:00 FLAGS ${node} --ranks " 3" --json)
runup_add_job(NAME plan.svg NO_LAUNCHER EXPECT "<svg xmlns=.*>rank 0<.*</svg>"
  COMMAND ${show_svg} $<TARGET_FILE:runup_cli> plan ${node} --ranks 1)
plan(svg-unwritable FAILS EXPECT "cannot write \"/no/such/map.svg\": No such file"
  FLAGS ${node} --ranks 1 --svg /no/such/map.svg)
plan(not-a-topology FAILS EXPECT "CMakeLists.txt\": it is not an XML topology"
  FLAGS --topology "${CMAKE_CURRENT_LIST_FILE}" --ranks 1)
plan(empty-list FAILS EXPECT "of rank 1 is bad: it is empty" FLAGS ${node} --cpus 0::1)
plan(bad-count FAILS EXPECT "--ranks takes a count, not 'four'" FLAGS ${node} --ranks four)
plan(no-topology FAILS EXPECT "needs '--topology FILE'" FLAGS --ranks 1)
plan(ranks-and-cpus FAILS EXPECT "needs either" FLAGS ${node} --ranks 1 --cpus 0)
plan(no-value FAILS EXPECT "a value must follow '--cpus'" FLAGS ${node} --cpus)
