# What a check tries, what it leaves out, and how long it waits.

runup_add_test_program(test_check_odd_rank odd_rank.c LINK ${check_libraries})
runup_add_job(NAME check.odd-rank.requests-and-claims ${check_defaults} SHIM
  COMMAND test_check_odd_rank)
if(RUNUP_SANITIZE)
  return() # the rest are slow there, and other jobs run the same code
endif()

runup_add_test_program(test_check_sizes sizes.c LINK ${check_libraries} runup_shim)
runup_add_job(NAME check.tries.every-size ${check_defaults} SHIM NODES A:2,B:1
  COMMAND test_check_sizes)
runup_add_job(NAME check.tries.waived-self-on-one-rank ${check_defaults} SHIM RANKS 1
  COMMAND test_check_verdict waive-self yes plain/self=works)
runup_add_job(NAME check.tries.no-operation-after-a-failure-without-decoy ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=host-memory SHIM_FAULT=flip,op=p2p RUNUP_CHECK_OPS=collectives
  COMMAND test_check_verdict no plain/allreduce=untested never=device:allreduce)

foreach(rank 0 1)
  runup_add_job(NAME check.odd-rank.peers-hidden-from-rank-${rank} ${check_defaults} SHIM
    ENV SHIM_FAULT=flip,route=on-node RANK_ENV ${rank}:CUDA_VISIBLE_DEVICES=${rank}
    EXPECT "${isolation}" REJECT --gres-flags COMMAND test_check_verdict no)
endforeach()

runup_add_job(NAME check.mode.assume-covers-the-operations-asked-for ${check_defaults} SHIM RANKS 1
  ENV RUNUP_DEVICE_MPI=assume RUNUP_CHECK_OPS=collectives
  COMMAND test_check_verdict yes has=collectives lacks=nonblocking lacks=one-sided)
runup_add_job(NAME check.mode.require-an-operation-that-fails-on-the-host ${check_defaults} SHIM
  ENV SHIM_FAULT=flip,host=1,op=bcast RUNUP_DEVICE_MPI=require RUNUP_CHECK_OPS=collectives
  COMMAND test_check_verdict status=mpi finding=host-mpi-broken plain/on-node=works)

# Managed and pool memory fail at their first message, which keeps a deep check short.
set(deep_on_plain SHIM TIMEOUT 180 ENV SHIM_FAULT=flip,kind=pool+managed)
runup_add_test_program(test_check_fresh_bytes fresh_bytes.c LINK ${check_libraries} ${CMAKE_DL_LIBS})
runup_add_job(NAME check.tries.fresh-bytes-in-every-message ${check_defaults} ${deep_on_plain} RANKS 1
  COMMAND test_check_fresh_bytes)
runup_add_job(NAME check.deep.variable-limits-the-operations ${check_defaults} ${deep_on_plain} RANKS 1
  ENV RUNUP_CHECK_OPS=collectives
  COMMAND test_check_verdict deep yes has=collectives plain/iallreduce=untested plain/put=untested
    "reason=64 MiB" "reason=${many_at_once}")
runup_add_job(NAME check.deep.no-memory-for-many-messages ${check_defaults} ${deep_on_plain} RANKS 1
  ENV SIM_MEMORY_MIB=132 RUNUP_CHECK_OPS=p2p
  COMMAND test_check_verdict deep yes "reason=64 MiB" "reason=${one_at_a_time}")
runup_add_job(NAME check.deep.untested-buffers-are-not-timed ${check_defaults} SHIM
  ENV RUNUP_DEVICE_MPI=off SHIM_FAULT=segfault EXPECT "on-node: staged [0-9]"
  COMMAND runup_cli doctor --deep)

# One device message is slow. The event log shows that the fault did hit.
set(slow_message slow,route=self,side=receive,max=8)
runup_add_job(NAME check.hang.not-a-transfer-within-the-timeout ${check_defaults} SHIM
  ENV RUNUP_TIMEOUT=6 SHIM_FAULT=${slow_message},rank=1,ms=3500 SIM_LOG=1 EXPECT "fault:p2p"
  COMMAND test_check_verdict yes quiet)
runup_add_job(NAME check.hang.transfer-beyond-the-timeout ${check_defaults} SHIM RANKS 1 FAILS
  ENV RUNUP_TIMEOUT=1 SHIM_FAULT=${slow_message},ms=6000 EXPECT "device-mpi-hang"
  COMMAND test_check_verdict)
