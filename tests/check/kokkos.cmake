# Kokkos's device memory is the program's.
runup_add_job(NAME check.kokkos.healthy ${check_defaults} SHIM
  COMMAND test_check_verdict yes quiet plain/on-node=works program/on-node=works)
runup_add_job(NAME check.kokkos.callers-allocator-comes-first ${check_defaults} SHIM
  ENV SHIM_FAULT=segfault,kind=pool COMMAND test_check_verdict allocator=plain yes quiet)
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME check.kokkos.all-memory-fails ${check_defaults} REJECT "Kokkos_ENABLE"
    COMMAND test_check_verdict no plain/self=broken program/self=broken)
endif()
if(NOT RUNUP_TEST_KOKKOS_POOL)
  return()
endif()

set(option "-DKokkos_ENABLE_IMPL_CUDA_MALLOC_ASYNC=OFF")
runup_add_job(NAME check.kokkos.pool-fails-on-node ${check_defaults} SHIM
  ENV SHIM_FAULT=wait-error,kind=pool,route=on-node SLURM_GPUS_PER_TASK=1
  EXPECT "warning .device-mpi-broken.[^\n]*Kokkos.*${option}" REJECT --gres-flags "${isolation}"
  COMMAND test_check_verdict no plain/on-node=works program/self=works program/on-node=broken)
runup_add_job(NAME check.kokkos.pool-aborts ${check_defaults} SHIM FAILS
  ENV SHIM_FAULT=abort,kind=pool,route=on-node EXPECT "error .device-mpi-crash.[^\n]*Kokkos.*${option}"
  COMMAND test_check_verdict)
