# MPICH with GPU support, before it mended how it intercepts cudaFree and hipFree.
runup_add_job(NAME check.old-mpich.binding-frees-nothing RANKS 2 SIM
  ENV SIM_FAIL=Free:crash SIM_RUNTIME_VERSION=11080 RUNUP_DEVICE_MPI=off
  COMMAND test_start --devices 0,1 --early)

runup_add_test_program(test_check_same_address same_address.c LINK ${check_libraries})
runup_add_job(NAME check.old-mpich.4.3.0 RANKS 2 SIM SHIM
  ENV "SHIM_VERSION=MPICH Version: 4.3.0" SHIM_FAULT=stale,route=on-node
  COMMAND test_check_same_address intact)
runup_add_job(NAME check.old-mpich.mvapich RANKS 2 SIM SHIM
  ENV "SHIM_VERSION=MVAPICH Version: 4.0" SHIM_FAULT=stale,route=on-node
  COMMAND test_check_same_address intact)
# The shim has the fault under any name, so this shows that the test can see it.
runup_add_job(NAME check.old-mpich.4.3.1-gets-its-memory-back RANKS 2 SIM SHIM
  ENV "SHIM_VERSION=MPICH Version: 4.3.1" SHIM_FAULT=stale,route=on-node
  COMMAND test_check_same_address stale)
runup_add_job(NAME check.old-mpich.programs-allocator ${check_defaults} SHIM
  ENV SHIM_VERSION=mpich SHIM_FAULT=stale,route=on-node
  COMMAND test_check_verdict allocator=plain yes quiet kept=2)
runup_add_job(NAME check.old-mpich.one-rank-has-no-ipc ${check_defaults} RANKS 1 SHIM
  ENV SHIM_VERSION=mpich COMMAND test_check_verdict yes kept=0)
