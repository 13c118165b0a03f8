# KokkosGuard with this build's Kokkos, over a copy of the library that has none.
add_library(runup_without_kokkos SHARED)
runup_embed_without_kokkos(runup_without_kokkos)
target_include_directories(runup_without_kokkos INTERFACE $<TARGET_PROPERTY:runup,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_options(runup_without_kokkos INTERFACE $<TARGET_PROPERTY:runup,INTERFACE_LINK_OPTIONS>)
runup_add_test_program(kokkos_guard kokkos_guard.cpp LINK runup_without_kokkos MPI::MPI_C)
runup_link_kokkos(kokkos_guard)

set(start COMMAND kokkos_guard start)
runup_add_job(NAME cxx.kokkos.start RANKS 2 SIM SHIM ENV RUNUP_DEVICE_MAP=3,1 REJECT runup:
  EXPECT "rank 0: Kokkos [0-9.]+, device 3, direct" "rank 1: [^\n]*device 1" ${start} --kokkos-disable-warnings)
runup_add_job(NAME cxx.kokkos.too-late SIM SHIM EXPECT "threw for Kokkos" COMMAND kokkos_guard too-late)
runup_add_job(NAME cxx.kokkos.other-back-end SIM
  EXPECT "error .bad-setting.*RUNUP_BACKEND=another" threw COMMAND kokkos_guard other-back-end)

set(no_gpu SIM ENV SIM_DEVICES=0)
if(NOT RUNUP_TEST_GPU_KOKKOS)
  set(stops EXPECT "error .no-device" threw)
  runup_add_job(NAME cxx.kokkos.cpu-node RANKS 2 ${no_gpu} EXPECT "rank 1: [^\n]*device -1" REJECT runup: ${start})
  runup_add_job(NAME cxx.kokkos.user-needs-gpu ${no_gpu} RUNUP_GPU=require ${stops} ${start})
  runup_add_job(NAME cxx.kokkos.program-needs-gpu ${no_gpu} ${stops} COMMAND kokkos_guard needs-gpu)
  return()
endif()

runup_add_job(NAME cxx.kokkos.cpu-node ${no_gpu} EXPECT "error .no-device" threw REJECT =optional ${start})
runup_add_job(NAME cxx.kokkos.users-flag SIM SHIM EXPECT "device 2" ${start} --kokkos-device-id=2)
runup_add_job(NAME cxx.kokkos.one-rank-fails RANKS 2 SIM ENV SIM_MEMORY_MIB_RANK1=0
  EXPECT "threw for Kokkos.*threw for Kokkos" "error .kokkos-failed" ${start})
runup_add_job(NAME cxx.kokkos.plain-mpi RANKS 2 SIM EXPECT "rank 1: [^\n]*pinned" ${start})
if(RUNUP_TEST_KOKKOS_POOL)
  runup_add_job(NAME cxx.kokkos.only-its-memory-fails RANKS 2 SIM SHIM ENV SHIM_FAULT=host-copy,kind=pool
    EXPECT "device-mpi-broken[^\n]*Kokkos.*MALLOC_ASYNC=OFF" "rank 1: [^\n]*pinned" ${start})
endif()
if(RUNUP_TEST_STAND_IN_KOKKOS AND RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME cxx.kokkos.older-gpu SIM ENV SIM_ARCH=7.0 FAILS
    EXPECT "warning .wrong-architecture.[^\n]*sm_70[^\n]*sm_80" ${start})
endif()
