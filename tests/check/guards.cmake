# Hangs and crashes end the job with an explanation; nothing else is disturbed.
check(hang.every-transfer SHIM FAILS ENV SHIM_FAULT=hang ${hang_limit}
  EXPECT "device-mpi-hang.*self, 8 B.*check device buffers.*RUNUP_DEVICE_MPI=off.*RUNUP_TIMEOUT")
if(NOT RUNUP_SANITIZE) # they mostly wait
  check(hang.large-between-nodes SHIM FAILS NODES A:2,B:2
    ENV SHIM_FAULT=hang,route=between-nodes,min=131073 ${hang_limit}
    EXPECT "device-mpi-hang.*between-nodes, 256 KiB, rank [0-3] to rank [0-3]")
  set(stuck_window SHIM FAILS NODES A:1,B:1 ENV RUNUP_CHECK_OPS=one-sided ${hang_limit})
  check(hang.device-window ${stuck_window} SHIM_FAULT=hang,op=put+get
    EXPECT "device buffers, MPI_Put.*RUNUP_CHECK_OPS=p2p" REJECT "MPI itself")
  check(hang.any-window ${stuck_window} SHIM_FAULT=hang,op=put+get,host=1
    EXPECT "host buffers, MPI_Put.*MPI itself is at fault")
  check(hang.not-a-slow-allocator SHIM ENV RUNUP_TIMEOUT=3 ARGS allocator=slow-on-rank-1 yes quiet)
endif()

check(crash.in-operation SHIM FAILS ENV SHIM_FAULT=segfault,op=ireduce,rank=1 ${all_ops}
  EXPECT "device-mpi-crash.*MPI_Ireduce, 64 B.*rank 1 on.*RUNUP_CHECK_OPS=p2p")
check(crash.in-allocator SHIM FAILS EXPECT "device-mpi-crash.*in an allocator" ARGS allocator=crash)
check(crash.in-first-allocation SHIM FAILS ENV SIM_FAIL=Malloc:crash
  EXPECT "device-mpi-crash.*GPU runtime.*RUNUP_DEVICE_MPI=off")
check(crash.starting-gpu FAILS ENV SIM_FAIL=GetDeviceCount:crash
  EXPECT "start-crash.*step \"start GPU\".*another compiler")
check(crash.starting-mpi SHIM FAILS ENV SHIM_VERSION=cray SHIM_INIT=crash
  EXPECT "start-crash.*step \"start MPI\"")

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
