# Pool memory, tried for a program whose allocator is unknown.
set(pool_fails SIM SHIM ENV SHIM_FAULT=host-copy,kind=pool)
set(advice "warning .device-mpi-broken.*pool.*-DKokkos_ENABLE_IMPL_CUDA_MALLOC_ASYNC=OFF")

runup_add_job(NAME check.pool.left-alone-by-default ${check_defaults} SHIM
  ENV SHIM_FAULT=segfault,kind=pool COMMAND test_check_verdict yes quiet)
runup_add_job(NAME check.pool.needs-the-decoy ${check_defaults} SHIM
  ENV SHIM_FAULT=segfault,kind=pool RUNUP_CHECK_POOL=all-routes SIM_HOST_SIDE=closed-file
  COMMAND test_check_verdict yes quiet pool/self=untested)
runup_add_job(NAME check.pool.on-request ${check_defaults} SHIM
  ENV SHIM_FAULT=flip,kind=pool,route=on-node "RUNUP_CHECK_POOL= All-Routes" RUNUP_DEVICE_MPI=require
  EXPECT "${advice}" COMMAND test_check_verdict yes pool/self=works pool/on-node=broken)
runup_add_job(NAME check.pool.ranks-differ ${check_defaults} SHIM ENV SHIM_FAULT=segfault,kind=pool
  RANK_ENV 0:RUNUP_CHECK_POOL=self COMMAND test_check_verdict yes quiet)
runup_add_job(NAME check.pool.crash-names-the-way-past ${check_defaults} SHIM FAILS
  ENV SHIM_FAULT=abort,kind=pool RUNUP_CHECK_POOL=self
  EXPECT "error .device-mpi-crash.[^\n]*${pool_memory}.*RUNUP_CHECK_POOL=off" COMMAND test_check_verdict)

runup_add_job(NAME check.pool.doctor RANKS 2 ${pool_fails}
  EXPECT "${advice}" "plain +on-node +works" "pool +on-node +broken" COMMAND runup_cli doctor --verbose)
runup_add_job(NAME check.pool.doctor-under-cray RANKS 2 SIM SHIM PRELOAD runup_sim_gtl_cuda
  ENV SHIM_VERSION=cray MPICH_GPU_SUPPORT_ENABLED=1 SHIM_FAULT=abort,kind=pool,route=on-node
  EXPECT "pool +self +works" COMMAND runup_cli doctor --verbose)
if(TARGET runup_hook)
  runup_add_job(NAME check.pool.hook RANKS 2 ${pool_fails} PRELOAD runup_hook EXPECT "${advice}"
    ENV RUNUP_CHECK_POOL=self COMMAND test_print_ranks)
  runup_add_job(NAME check.pool.hook-tries-none RANKS 2 SIM SHIM PRELOAD runup_hook
    ENV SHIM_FAULT=abort,kind=pool REJECT "runup" COMMAND test_print_ranks)
endif()
