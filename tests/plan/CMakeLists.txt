# The plan command. Unit tests check the details of its maps.
if(NOT RUNUP_BUILD_TOOLS)
  return()
endif()

set(node --topology "${two_domains_xml}")
if(NOT RUNUP_HAVE_HWLOC)
  runup_add_job(NAME plan.without-hwloc NO_LAUNCHER FAILS EXPECT "built without hwloc"
    COMMAND runup_cli plan ${node} --ranks 2)
  return()
endif()

runup_add_job(NAME plan.map NO_LAUNCHER
  EXPECT "^node: 2 ranks on 2 of 4 GPUs\n.*rank 0  CPUs 1  device 2  0000:a2:00.0  mlx5_1\n"
  COMMAND runup_cli plan ${node} --cpus 1:0)
if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME plan.json NO_LAUNCHER
  EXPECT "^.\n  \"schema\": 1,\n  \"ranks\": .*\"cpus\": \"0-1\".*\"pci\": \"0000:a2:00.0\""
  REJECT NUMA a3:00 COMMAND runup_cli plan ${node} --ranks " 3" --json)
runup_add_job(NAME plan.svg NO_LAUNCHER EXPECT "<svg xmlns=.*>rank 0<.*</svg>"
  COMMAND ${show_svg} $<TARGET_FILE:runup_cli> plan ${node} --ranks 1)
runup_add_job(NAME plan.svg-unwritable NO_LAUNCHER FAILS
  EXPECT "cannot write \"/no/such/map.svg\": No such file"
  COMMAND runup_cli plan ${node} --ranks 1 --svg /no/such/map.svg)
runup_add_job(NAME plan.not-a-topology NO_LAUNCHER FAILS
  EXPECT "CMakeLists.txt\": it is not an XML topology"
  COMMAND runup_cli plan --topology "${CMAKE_CURRENT_LIST_FILE}" --ranks 1)
runup_add_job(NAME plan.empty-list NO_LAUNCHER FAILS EXPECT "of rank 1 is bad: it is empty"
  COMMAND runup_cli plan ${node} --cpus 0::1)
runup_add_job(NAME plan.bad-count NO_LAUNCHER FAILS EXPECT "--ranks takes a count, not 'four'"
  COMMAND runup_cli plan ${node} --ranks four)
runup_add_job(NAME plan.no-topology NO_LAUNCHER FAILS EXPECT "needs '--topology FILE'"
  COMMAND runup_cli plan --ranks 1)
runup_add_job(NAME plan.no-ranks NO_LAUNCHER FAILS EXPECT "needs '--ranks N' or '--cpus"
  COMMAND runup_cli plan ${node})
runup_add_job(NAME plan.no-value NO_LAUNCHER FAILS EXPECT "a value must follow '--cpus'"
  COMMAND runup_cli plan ${node} --cpus)
runup_add_job(NAME plan.sharing-refused NO_LAUNCHER ENV RUNUP_SHARING=refuse FAILS
  EXPECT "RUNUP_SHARING is refuse, but ranks 0 and 4 would share device 0" REJECT NUMA
  COMMAND runup_cli plan ${node} --ranks 5)

runup_add_job(NAME plan.several-devices NO_LAUNCHER ENV RUNUP_DEVICES_PER_RANK=2
  EXPECT "2 ranks on 4 of 4 GPUs.*rank 0  CPUs 1  device 2 [^#]*\n +device 3  0000:a3:00.0\n"
  REJECT "can have only" COMMAND runup_cli plan ${node} --cpus 1:0)
runup_add_job(NAME plan.too-few-devices NO_LAUNCHER ENV RUNUP_DEVICES_PER_RANK=5
  EXPECT "RUNUP_DEVICES_PER_RANK is 5, but rank 0 can have only 4" "1 rank on 4 of 4 GPUs"
  COMMAND runup_cli plan ${node} --ranks 1)

include(slurm_options.cmake)
include(saved_files.cmake)
