# Hangs and crashes end the job with an explanation; nothing else is disturbed.
runup_add_job(NAME check.hang.every-transfer ${check_defaults} SHIM FAILS
  ENV SHIM_FAULT=hang ${hang_limit}
  EXPECT "device-mpi-hang.*self, 8 B.*check device buffers.*RUNUP_DEVICE_MPI=off.*RUNUP_TIMEOUT"
  COMMAND test_check_verdict)
if(NOT RUNUP_SANITIZE) # they mostly wait
  runup_add_job(NAME check.hang.large-between-nodes ${check_defaults} SHIM FAILS NODES A:2,B:2
    ENV SHIM_FAULT=hang,route=between-nodes,min=131073 ${hang_limit}
    EXPECT "device-mpi-hang.*between-nodes, 256 KiB, rank [0-3] to rank [0-3]"
    COMMAND test_check_verdict)
  set(stuck_window SHIM FAILS NODES A:1,B:1 ENV RUNUP_CHECK_OPS=one-sided ${hang_limit})
  runup_add_job(NAME check.hang.device-window ${check_defaults} ${stuck_window} SHIM_FAULT=hang,op=put+get
    EXPECT "device buffers, MPI_Put.*RUNUP_CHECK_OPS=p2p" REJECT "MPI itself"
    COMMAND test_check_verdict)
  runup_add_job(NAME check.hang.any-window ${check_defaults} ${stuck_window} SHIM_FAULT=hang,op=put+get,host=1
    EXPECT "host buffers, MPI_Put.*MPI itself is at fault" COMMAND test_check_verdict)
  runup_add_job(NAME check.hang.not-a-slow-allocator ${check_defaults} SHIM ENV RUNUP_TIMEOUT=3
    COMMAND test_check_verdict allocator=slow-on-rank-1 yes quiet)
endif()

runup_add_job(NAME check.crash.in-operation ${check_defaults} SHIM FAILS
  ENV SHIM_FAULT=segfault,op=ireduce,rank=1 ${all_ops}
  EXPECT "device-mpi-crash.*MPI_Ireduce, 64 B.*rank 1 on.*RUNUP_CHECK_OPS=p2p"
  COMMAND test_check_verdict)
runup_add_job(NAME check.crash.in-allocator ${check_defaults} SHIM FAILS
  EXPECT "device-mpi-crash.*in an allocator" COMMAND test_check_verdict allocator=crash)
runup_add_job(NAME check.crash.in-first-allocation ${check_defaults} SHIM FAILS
  ENV SIM_FAIL=Malloc:crash EXPECT "device-mpi-crash.*GPU runtime.*RUNUP_DEVICE_MPI=off"
  COMMAND test_check_verdict)
runup_add_job(NAME check.crash.starting-gpu ${check_defaults} FAILS ENV SIM_FAIL=GetDeviceCount:crash
  EXPECT "start-crash.*step \"start GPU\".*another compiler" COMMAND test_check_verdict)
runup_add_job(NAME check.crash.starting-mpi ${check_defaults} SHIM FAILS
  ENV SHIM_VERSION=cray SHIM_INIT=crash EXPECT "start-crash.*step \"start MPI\""
  COMMAND test_check_verdict)

# The check leaves the process as it found it.
runup_add_test_program(test_check_guest guest.c LINK ${check_libraries})
runup_add_job(NAME check.guest.late-rank RANKS 2 SIM SHIM ENV RUNUP_TIMEOUT=3 LATE_SECONDS=4
  ${all_ops} COMMAND test_check_guest)
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME check.guest.plain-mpi RANKS 2 SIM COMMAND test_check_guest)
endif()
runup_add_job(NAME check.guest.previous-handler RANKS 2 SIM SHIM FAILS
  ENV SHIM_FAULT=segfault,route=on-node,min=20000,rank=1
  EXPECT "device-mpi-crash.*on-node, 25800 B.*RUNUP_DEVICE_MPI=off.*the program's handler got the fault"
  COMMAND test_check_guest)
