# Hangs and crashes end the job with an explanation; nothing else is disturbed.
runup_add_job(NAME check.hang.every-transfer ${check_defaults} SHIM FAILS
  ENV SHIM_FAULT=hang ${hang_limit}
  EXPECT "error .device-mpi-hang.[^\n]*${eight_bytes}.*\"check device buffers\".*RUNUP_DEVICE_MPI=off.*RUNUP_TIMEOUT"
  REJECT "${two_ranks}" COMMAND test_check_verdict)
if(NOT RUNUP_SANITIZE) # they mostly wait
  runup_add_job(NAME check.hang.large-between-nodes ${check_defaults} SHIM FAILS NODES A:2,B:2
    ENV SHIM_FAULT=hang,route=between-nodes,min=131073 ${hang_limit}
    EXPECT "error .device-mpi-hang.[^\n]*256 KiB" "device-mpi-hang[^\n]*rank ([01] to rank [23]|[23] to rank [01])"
    COMMAND test_check_verdict)
  set(stuck_window SHIM FAILS NODES A:1,B:1 ENV RUNUP_CHECK_OPS=one-sided ${hang_limit})
  runup_add_job(NAME check.hang.device-window ${check_defaults} ${stuck_window} ENV SHIM_FAULT=hang,op=put+get
    EXPECT "error .device-mpi-hang.[^\n]*MPI_Put.*RUNUP_CHECK_OPS=p2p" REJECT host-mpi-broken
    COMMAND test_check_verdict)
  runup_add_job(NAME check.hang.any-window ${check_defaults} ${stuck_window} ENV SHIM_FAULT=hang,op=put+get,host=1
    EXPECT "error .host-mpi-broken.[^\n]*MPI_Put" COMMAND test_check_verdict)
  runup_add_job(NAME check.hang.not-a-slow-allocator ${check_defaults} SHIM ENV RUNUP_TIMEOUT=3
    COMMAND test_check_verdict allocator=slow-on-rank-1 yes quiet)
endif()

runup_add_job(NAME check.crash.in-operation ${check_defaults} SHIM FAILS
  ENV SHIM_FAULT=segfault,op=ireduce,rank=1 ${all_ops}
  EXPECT "error .device-mpi-crash.[^\n]*MPI_Ireduce.*rank 1 on.*RUNUP_CHECK_OPS=p2p" "device-mpi-crash[^\n]*64 B"
  COMMAND test_check_verdict)
runup_add_job(NAME check.crash.in-allocator ${check_defaults} SHIM FAILS
  EXPECT "${crash_outside_transfers}" COMMAND test_check_verdict allocator=crash)
runup_add_job(NAME check.crash.in-first-allocation ${check_defaults} SHIM FAILS
  ENV SIM_FAIL=Malloc:crash EXPECT "${crash_outside_transfers}.*RUNUP_DEVICE_MPI=off"
  COMMAND test_check_verdict)
runup_add_job(NAME check.crash.starting-gpu ${check_defaults} FAILS ENV SIM_FAIL=GetDeviceCount:crash
  EXPECT "error .start-crash.*\"start GPU\".*RUNUP_ORDER" COMMAND test_check_verdict)
runup_add_job(NAME check.crash.starting-mpi ${check_defaults} SHIM FAILS
  ENV SHIM_VERSION=cray SHIM_INIT=crash EXPECT "error .start-crash.*\"start MPI\""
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
  EXPECT "error .device-mpi-crash.[^\n]*25800 B.*RUNUP_DEVICE_MPI=off.*the program's handler got the fault"
    "device-mpi-crash[^\n]*${two_ranks}"
  COMMAND test_check_guest)
