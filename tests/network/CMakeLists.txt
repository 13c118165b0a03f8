# The position of the job in the network.
if(NOT RUNUP_TEST_FULL OR NOT RUNUP_TEST_MPI MATCHES "openmpi|mpich" OR RUNUP_HAVE_CRAY_PMI)
  return()
endif()

runup_add_test_program(test_levels levels.c LINK runup MPI::MPI_C)
set(levels $<TARGET_FILE:test_levels>)
set(on_cray "${CMAKE_CURRENT_SOURCE_DIR}/on_cray.sh")
set(tree ENV SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node)

runup_add_job(NAME network.xname-hosts NODES x1c0s0b0n0:2,x1c0s0b0n1:1,x1c2s0b0n0:1,x2c0s0b0n0:1
  ENV RUNUP_REPORT=summary
  EXPECT "xname: cabinet 2 .4@0 4@0 4@0 4@0 1@4. chassis 3 .3@0 3@0 3@0 1@3 1@4. slot 3 "
         "Network +2 cabinets > 3 chassis > 3 slots .from xname."
  COMMAND test_levels)
runup_add_job(NAME network.xname-file NODES A:1,B:1 ENV NODE_NAME=x1000c0s%rb0n0
  EXPECT "xname: cabinet 1 .2@0 2@0. chassis 1 .2@0 2@0. slot 2 .1@0 1@1."
  COMMAND ${on_cray} ${levels})
runup_add_job(NAME network.cname-file NODES A:1,B:1,C:1 ENV NODE_NAME=c%r-0c0s0n0
  EXPECT "cname: group 2 .2@0 2@0 1@2. chassis 3 " COMMAND ${on_cray} ${levels})
runup_add_job(NAME network.slurm-address NODES A:1,B:1 ${tree}
  RANK_ENV 0:SLURM_TOPOLOGY_ADDR=top.left.A 1:SLURM_TOPOLOGY_ADDR=top.right.B
  EXPECT "slurm: switch 1 .2@0 2@0. switch 2 .1@0 1@1." COMMAND test_levels)
runup_add_job(NAME network.stale-address NODES A:1,B:1 ${tree} ENV SLURM_TOPOLOGY_ADDR=top.left.A
  RUNUP_REPORT=summary EXPECT "unknown:\n" "Network +position unknown" COMMAND test_levels)

# The library once more, as a build that has found Cray's PMI would link it.
add_library(stand_in_pmi SHARED cray_pmi/pmi.c)
target_include_directories(stand_in_pmi PUBLIC cray_pmi)
target_link_libraries(runup_cray_pmi PRIVATE stand_in_pmi)
runup_add_test_program(test_levels_cray_pmi levels.c
  "$<FILTER:$<TARGET_OBJECTS:runup_objects>,EXCLUDE,no_mesh>" LINK runup_cray_pmi)
target_include_directories(test_levels_cray_pmi PRIVATE
  $<TARGET_PROPERTY:runup_objects,INTERFACE_INCLUDE_DIRECTORIES>)
get_target_property(needs runup_objects INTERFACE_LINK_LIBRARIES)
target_link_libraries(test_levels_cray_pmi PRIVATE stand_in_pmi ${needs})
set_target_properties(test_levels_cray_pmi PROPERTIES LINKER_LANGUAGE CXX)

runup_add_job(NAME network.cray-pmi NODES A:1,B:1,C:1,D:1
  RANK_ENV 0:STAND_IN_NID=0 1:STAND_IN_NID=3 2:STAND_IN_NID=64 3:STAND_IN_NID=384
  EXPECT "cray-pmi: group 2 .3@0 3@0 3@0 1@3. chassis 3 .2@0 2@0 1@2 1@3. slot 3 "
  COMMAND test_levels_cray_pmi)
runup_add_job(NAME network.cray-pmi-fails NODES A:1,B:1 ENV NODE_NAME=c0-%rc0s0n0
  EXPECT "cname: group 2" COMMAND ${on_cray} $<TARGET_FILE:test_levels_cray_pmi>)
