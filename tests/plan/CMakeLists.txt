# The plan command. Unit tests check the details of its maps.
if(NOT RUNUP_BUILD_TOOLS)
  return()
endif()

set(node --topology "${two_domains_xml}")
if(NOT RUNUP_HAVE_HWLOC)
  runup_add_job(NAME plan.without-hwloc NO_LAUNCHER FAILS STATUS 1 EXPECT "runup:[^\n]*hwloc"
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
runup_add_job(NAME plan.svg-unwritable NO_LAUNCHER FAILS STATUS 1
  EXPECT "/no/such/map.svg[^\n]*No such file"
  COMMAND runup_cli plan ${node} --ranks 1 --svg /no/such/map.svg)
runup_add_job(NAME plan.not-a-topology NO_LAUNCHER FAILS STATUS 1 EXPECT "CMakeLists.txt[^\n]*lstopo node.xml"
  COMMAND runup_cli plan --topology "${CMAKE_CURRENT_LIST_FILE}" --ranks 1)
runup_add_job(NAME plan.empty-list NO_LAUNCHER FAILS STATUS 1 EXPECT "rank 1[^\n]*${list_is_empty}"
  COMMAND runup_cli plan ${node} --cpus 0::1)
runup_add_job(NAME plan.bad-count NO_LAUNCHER FAILS STATUS 2 EXPECT "--ranks" "four"
  COMMAND runup_cli plan ${node} --ranks four)
runup_add_job(NAME plan.no-topology NO_LAUNCHER FAILS STATUS 2 EXPECT "--topology FILE"
  COMMAND runup_cli plan --ranks 1)
runup_add_job(NAME plan.no-ranks NO_LAUNCHER FAILS STATUS 2 EXPECT "--ranks N" "--cpus"
  COMMAND runup_cli plan ${node})
runup_add_job(NAME plan.no-value NO_LAUNCHER FAILS STATUS 2 EXPECT "value" "--cpus"
  COMMAND runup_cli plan ${node} --cpus)
runup_add_job(NAME plan.sharing-refused NO_LAUNCHER ENV RUNUP_SHARING=refuse FAILS STATUS 1
  EXPECT "RUNUP_SHARING[^0-9]+0[^0-9]+4[^0-9]+device 0" REJECT NUMA
  COMMAND runup_cli plan ${node} --ranks 5)

runup_add_job(NAME plan.several-devices NO_LAUNCHER ENV RUNUP_DEVICES_PER_RANK=2
  EXPECT "2 ranks on 4 of 4 GPUs.*rank 0  CPUs 1  device 2 [^#]*\n +device 3  0000:a3:00.0\n"
  REJECT RUNUP_DEVICES_PER_RANK COMMAND runup_cli plan ${node} --cpus 1:0)
runup_add_job(NAME plan.too-few-devices NO_LAUNCHER ENV RUNUP_DEVICES_PER_RANK=5
  EXPECT "RUNUP_DEVICES_PER_RANK[^0-9]+5[^0-9]+0[^0-9]+4[^0-9]" "1 rank on 4 of 4 GPUs"
  COMMAND runup_cli plan ${node} --ranks 1)

include(slurm_options.cmake)
include(layouts.cmake)
include(saved_files.cmake)
