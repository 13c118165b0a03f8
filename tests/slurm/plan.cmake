# srun gives the map that `runup plan` shows. The output has "CPUs GPUs" for each rank of two nodes.
if(NOT RUNUP_BUILD_TOOLS OR NOT RUNUP_HAVE_HWLOC)
  return()
endif()

set(as_planned ${cluster} "${CMAKE_CURRENT_LIST_DIR}/as_planned.sh" $<TARGET_FILE:runup_cli>
  --topology "${two_domains_xml}")

runup_add_job(NAME slurm.plan.pinned ${binding_cluster} EXPECT "\n1 2.0 1.1 2.0 1\n?$"
  COMMAND ${as_planned} --cpus 1:0)
runup_add_job(NAME slurm.plan.unpinned ${binding_cluster} EXPECT "\n0-1 0.0-1 1.0-1 0.0-1 1\n?$"
  COMMAND ${as_planned} --ranks 2)
runup_add_job(NAME slurm.plan.several-devices ${binding_cluster}
  ENV RUNUP_DEVICES_PER_RANK=2 RUNUP_CPU_BIND=near-device EXPECT "\n0 0,1.1 2,3.0 0,1.1 2,3\n?$"
  COMMAND ${as_planned} --ranks 2)

# srun reads a list with repeats, and starts it over, as runup does.
foreach(bind "mask_cpu:0x2*2,1" "MAP_CPU:1*2,0")
  string(REGEX REPLACE "_.*" "" kind "${bind}")
  string(TOLOWER "${kind}" kind)
  runup_add_job(NAME slurm.plan.reads-${kind} ${binding_cluster} ENV "BIND=${bind}" OVERCOMMIT=1
    EXPECT "mask_cpu:0x2,0x2,0x1,0x2 .*\n1 .[|]1 .[|]0 .[|]1 .[|]1 .[|]1 .[|]0 .[|]1 .\n?$"
    COMMAND ${as_planned} --cpus "${bind}" --ranks 4)
endforeach()
