# MPICH with GPU support, before it mended how it intercepts cudaFree and hipFree.
runup_add_job(NAME check.old-mpich.binding-frees-nothing RANKS 2 SIM
  ENV SIM_FAIL=Free:crash SIM_RUNTIME_VERSION=11080 RUNUP_DEVICE_MPI=off
  COMMAND test_start --devices 0,1 --early)

runup_add_test_program(test_check_same_address same_address.c LINK ${check_libraries})
function(send_after_check name version outcome)
  runup_add_job(NAME check.old-mpich.${name} RANKS 2 SIM SHIM
    ENV "SHIM_VERSION=${version}" SHIM_FAULT=stale,route=on-node ${ARGN}
    COMMAND test_check_same_address ${outcome})
endfunction()
send_after_check(4.3.0 "MPICH Version: 4.3.0" intact)
send_after_check(mvapich "MVAPICH Version: 4.0" intact)
# The shim has the fault under any name, so this shows that the test can see it.
send_after_check(4.3.1-gets-its-memory-back "MPICH Version: 4.3.1" stale)
check(old-mpich.programs-allocator SHIM ENV SHIM_VERSION=mpich SHIM_FAULT=stale,route=on-node
  ARGS allocator=plain yes quiet kept=2)
check(old-mpich.one-rank-has-no-ipc RANKS 1 SHIM ENV SHIM_VERSION=mpich ARGS yes kept=0)
