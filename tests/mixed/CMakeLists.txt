# Jobs whose ranks are not alike: some use no GPU, or only some are in the communicator.
if(NOT TARGET test_placed)
  return()
endif()

set(mixed SIM SHIM ENV RUNUP_TIMEOUT=21600)
if(RUNUP_TEST_GPU_KOKKOS)
  runup_add_job(NAME mixed.gpu-kokkos RANKS 3 ${mixed} RANK_ENV 0:RUNUP_GPU=off
    COMMAND test_start --devices -1,1,2 --verdict works --finding host-ranks)
  return()
endif()

# ---- Ranks without a GPU ----

runup_add_test_program(test_host_ranks host_ranks.c LINK runup runup_sim MPI::MPI_C)
runup_add_job(NAME mixed.io-server RANKS 5 ${mixed} RANK_ENV 2:RUNUP_GPU=off
  EXPECT "note .host-ranks.[^\n]*RUNUP_GPU" "Where: rank 2 on" REJECT "runup: (warning|error)"
  COMMAND test_host_ranks 4 works)
if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME mixed.cpu-node NODES A:2,B:2,C:1 ${mixed} ENV ${one_sided_over_tcp} RUNUP_DEVICE_MPI=require
  RUNUP_CHECK_OPS=collectives,nonblocking-collectives,one-sided SIM_DEVICES_ON_A=0
  RANK_ENV 0:RUNUP_GPU=off 1:RUNUP_GPU=off EXPECT "host-ranks.*ranks 0-1" COMMAND test_host_ranks 3 works)
runup_add_job(NAME mixed.broken-names-ranks-of-the-job RANKS 4 ${mixed}
  ENV SHIM_FAULT=flip,route=on-node,rank=3,side=receive RANK_ENV 0:RUNUP_GPU=off 2:RUNUP_GPU=off
  EXPECT "device-mpi-broken[^\n]*rank 1[^0-9]+rank 3" COMMAND test_host_ranks 2 broken)
runup_add_job(NAME mixed.settings-are-the-gpu-ranks RANKS 3 ${mixed} ENV SHIM_FAULT=flip RUNUP_DEVICE_MPI=require
  RANK_ENV 0:RUNUP_GPU=off 0:RUNUP_DEVICE_MPI=off REJECT "settings-differ"
  COMMAND test_start --status device-mpi --finding host-ranks --finding device-mpi-broken)
runup_add_job(NAME mixed.optional-beside-required RANKS 3 ${mixed}
  RANK_ENV 1:RUNUP_GPU=optional 1:SIM_DEVICES=0 EXPECT "warning .no-device" COMMAND test_host_ranks 2 works)
runup_add_job(NAME mixed.optional-beside-off RANKS 3 ${mixed} ENV RUNUP_GPU=optional RANK_ENV 1:RUNUP_GPU=off
  COMMAND test_host_ranks 2 works)
runup_add_job(NAME mixed.optional-and-refused-sharing RANKS 3 ${mixed} ENV RUNUP_GPU=optional RUNUP_SHARING=refuse
  SIM_DEVICES=1 RANK_ENV 2:SIM_DEVICES=0 COMMAND test_start --devices -1,-1,-1 --finding no-device)
runup_add_job(NAME mixed.sharing-counts-only-gpu-ranks RANKS 4 ${mixed} ENV SIM_DEVICES=2 RANK_ENV 0:RUNUP_GPU=off
  EXPECT "warning .device-shared.[^\n]* 3 ranks"
  COMMAND test_start --finding host-ranks --finding device-shared)
if(RUNUP_BUILD_TOOLS)
  runup_add_job(NAME mixed.doctor NODES A:1,B:2 ${mixed} RANK_ENV 0:RUNUP_GPU=off
    EXPECT "runup: [^\n]*device[^\n]*on-node[^\n]* 8 B" "Device buffers +works" "on-node +works"
      "rank 0 on A[^\n]*no device"
    COMMAND runup_cli doctor --verbose)
  runup_add_job(NAME mixed.exec RANKS 3 SIM ENV RANK=%r SIM_DEVICES=2 RANK_ENV 1:RUNUP_GPU=off
    EXPECT "rank 0 sees 0[.]" "rank 2 sees 1[.]" "rank 1 sees 0 1[.]"
    COMMAND runup_cli exec -- $<TARGET_FILE:test_print_devices>)
endif()

# The same program with this build's library, but for its GPU back end.
runup_add_test_program(test_host_build host_ranks.c "${PROJECT_SOURCE_DIR}/backends/device/host.c"
  "$<FILTER:$<TARGET_OBJECTS:runup_objects>,EXCLUDE,/device/[^/]*$>" $<TARGET_OBJECTS:runup_base>
  LINK $<TARGET_PROPERTY:runup_objects,LINK_LIBRARIES> runup_sim)
set(one_host_build sh -c [[test "$RANK" != 1 || shift && exec "$1" 4 works]] sh
  $<TARGET_FILE:test_host_ranks> $<TARGET_FILE:test_host_build>)
runup_add_job(NAME mixed.host-build RANKS 5 ${mixed} ENV RANK=%r EXPECT "note .host-ranks."
  REJECT "host-ranks.[^\n]*RUNUP_GPU" "runup: (warning|error)" COMMAND ${one_host_build})
runup_add_job(NAME mixed.host-build.optional RANKS 5 ${mixed} ENV RANK=%r RUNUP_GPU=optional
  REJECT "runup: (warning|error)" COMMAND ${one_host_build})

# ---- Parts of the world. The argument gives each rank's part, or - for none. ----

runup_add_test_program(test_parts parts.c LINK runup runup_sim MPI::MPI_C)
set(parts $<TARGET_FILE:test_parts>)
set(unchecked SIM ENV RUNUP_DEVICE_MPI=off)
runup_add_job(NAME mixed.all-but-one RANKS 5 ${mixed} EXPECT "4 devices for 4 ranks, 0 refused"
  REJECT "runup:" COMMAND test_parts aa-aa)
runup_add_job(NAME mixed.part-is-near RANKS 3 ${unchecked} ENV ${two_domains} EXPECT "devices [23] - [01]\n"
  REJECT "runup:" COMMAND ${pinned} 1:0:0 ${parts} a-a)
runup_add_job(NAME mixed.parts-are-near-and-apart RANKS 4 ${unchecked} ENV ${two_domains}
  EXPECT "devices [23] [23] [01] [01]\n4 devices" REJECT "runup:" COMMAND ${pinned} 1:1:0:0 ${parts} abab)
runup_add_job(NAME mixed.parts-keep-their-local-ranks RANKS 4 ${unchecked} EXPECT "devices - 1 2 3\n"
  COMMAND test_parts -bab)
runup_add_job(NAME mixed.parts-without-local-rank RANKS 4 ${unchecked}
  UNSET "OMPI_COMM_WORLD_LOCAL_*" "MPI_LOCAL*" EXPECT "4 devices for 4 ranks" COMMAND test_parts aabb)
runup_add_job(NAME mixed.members-are-spread RANKS 3 ${unchecked} ENV SIM_DEVICES=2 RUNUP_SHARING=refuse
  EXPECT "2 devices for 2 ranks, 0 refused" COMMAND test_parts a-b)
runup_add_job(NAME mixed.members-must-share RANKS 4 ${unchecked} ENV SIM_DEVICES=2 RUNUP_SHARING=refuse
  EXPECT "error .device-shared.[^\n]* 1 [^\n]*${outside_communicator}" "2 devices for 2 ranks, 2 refused"
  COMMAND test_parts aabb)

runup_add_test_program(test_regroup regroup.c LINK runup MPI::MPI_C)
runup_add_job(NAME mixed.reservation-ends-with-its-rank RANKS 4 ${unchecked} ENV RUNUP_SHARING=refuse REJECT "runup:"
  COMMAND test_regroup)

if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  runup_add_test_program(test_spawn spawn.c LINK runup MPI::MPI_C)
  runup_add_job(NAME mixed.spawned ${unchecked} EXPECT "note .sharing-unknown.*MPI_Comm_spawn"
    COMMAND test_spawn)
endif()
