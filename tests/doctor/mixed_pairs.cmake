# Messages between host and device memory, which only doctor and triage try.
set(mixed "warning .device-mpi-mixed")
set(three NODES A:2,B:1 SIM SHIM)
runup_add_job(NAME doctor.mixed.healthy ${three} EXPECT "host to device, on-node, 8 B" "device to host, between-nodes, 2 MiB"
  REJECT "${mixed}" COMMAND ${doctor} --verbose)
runup_add_job(NAME doctor.mixed.to-device ${three} ENV SHIM_FAULT=flip,mixed=to-device,route=between-nodes,min=100000 FAILS
  EXPECT_WRAPPED "${mixed}[^:]*256 KiB[^:]*between nodes[^:]*host to device.*Try:.*runup stage"
  REJECT device-mpi-broken COMMAND ${doctor} --strict)
runup_add_job(NAME doctor.mixed.to-host ${three} RANK_ENV 0:RUNUP_GPU=off ENV SHIM_FAULT=zeros,mixed=to-host,rank=2
  EXPECT "^${fit_in_part}" EXPECT_WRAPPED "${mixed}[^:]*rank 1 to rank 2[^:]*device to host" COMMAND ${doctor})
set(crashes ${pair} ENV SHIM_FAULT=segfault,mixed=to-device)
runup_add_job(NAME doctor.mixed.left-out ${crashes} ENV RUNUP_CHECK_OPS=p2p EXPECT "^${fit}[^\n]*${was_not_tried}"
  COMMAND ${doctor})
runup_add_job(NAME doctor.mixed.no-risk-for-programs ${crashes} COMMAND test_start --verdict works)
if(RUNUP_SANITIZE OR NOT TARGET runup_staging)
  return()
endif()

runup_add_job(NAME doctor.mixed.crash ${crashes} FAILS
  EXPECT "error .device-mpi-crash[^\n]*host to device.*Try:[^\n]*runup stage[^\n]*RUNUP_CHECK_OPS=p2p" COMMAND ${doctor} --deep)
if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  runup_add_job(NAME doctor.mixed.abort ${pair} ENV SHIM_FAULT=mpi-abort,mixed=to-host FAILS STDOUT_TO_FILE
    EXPECT ".ended_in.: [^\n]*device to host[^\n]*\n  .remedy.: [^\n]*runup stage" ".verdict.: .works"
    COMMAND ${doctor} --json)
endif()

# The advice is true: these two ways work, and the one that it warns of does not.
runup_add_test_program(test_host_to_device host_to_device.c
  LINK runup_sim runup_device_headers runup_dep::${RUNUP_DEVICE} MPI::MPI_C)
target_include_directories(test_host_to_device PRIVATE $<TARGET_PROPERTY:runup,INTERFACE_INCLUDE_DIRECTORIES>)
set(program -- $<TARGET_FILE:test_host_to_device>)
runup_add_job(NAME doctor.mixed.past.stage ${crashes} EXPECT "got 42" COMMAND runup_cli stage ${program})
runup_add_job(NAME doctor.mixed.past.check-off ${crashes} ENV RUNUP_DEVICE_MPI=off EXPECT "got 42"
  COMMAND runup_cli exec --staging ${program})
runup_add_job(NAME doctor.mixed.past.not-with-the-check ${crashes} FAILS EXPECT device-mpi-staged REJECT "got 42" "runup: error"
  COMMAND runup_cli exec --staging ${program})
