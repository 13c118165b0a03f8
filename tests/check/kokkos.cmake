# Kokkos's device memory is the program's.
check(kokkos.healthy SHIM ARGS yes quiet plain/on-node=works program/on-node=works)
check(kokkos.callers-allocator-comes-first SHIM ENV SHIM_FAULT=segfault,kind=pool
  ARGS allocator=plain yes quiet)
if(RUNUP_DEVICE STREQUAL "cuda")
  check(kokkos.all-memory-fails REJECT "Kokkos_ENABLE" ARGS no plain/self=broken program/self=broken)
endif()
if(NOT RUNUP_TEST_KOKKOS_POOL)
  return()
endif()

set(option "-DKokkos_ENABLE_IMPL_CUDA_MALLOC_ASYNC=OFF")
check(kokkos.pool-fails-on-node SHIM ENV SHIM_FAULT=wait-error,kind=pool,route=on-node SLURM_GPUS_PER_TASK=1
  EXPECT "from Kokkos.*${option}" REJECT "Slurm|isolation"
  ARGS no plain/on-node=works program/self=works program/on-node=broken)
check(kokkos.pool-aborts SHIM FAILS ENV SHIM_FAULT=abort,kind=pool,route=on-node
  EXPECT "device-mpi-crash.*from Kokkos.*${option}")
