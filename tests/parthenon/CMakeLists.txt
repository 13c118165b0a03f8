# The manual's recipe for Parthenon, in a program that uses MPI and Kokkos as Parthenon does.
if(NOT RUNUP_HAVE_MPI OR NOT RUNUP_HAVE_KOKKOS)
  return()
endif()

include_directories("${PROJECT_SOURCE_DIR}/docs/examples")
runup_add_test_program(test_parthenon like_parthenon.cpp LINK runup runup_sim MPI::MPI_C)
runup_link_kokkos(test_parthenon)
set(silent EXPECT finished REJECT runup)
set(adaptive parthenon/mesh/refinement=adaptive)
if(NOT RUNUP_TEST_GPU_KOKKOS)
  runup_add_job(NAME parthenon.cpu-build RANKS 2 ENV CUDA_VISIBLE_DEVICES=-1 ${silent}
    COMMAND test_parthenon ${adaptive})
  return()
endif()

runup_add_job(NAME parthenon.gpu-aware-mpi RANKS 2 SIM SHIM ${silent} EXPECT "halos in ordinary"
  COMMAND test_parthenon ${adaptive})
runup_add_job(NAME parthenon.one-rank-under-plain-mpi SIM ${silent} EXPECT "halos in ordinary"
  COMMAND test_parthenon ${adaptive})
runup_add_job(NAME parthenon.self-route-is-unused RANKS 2 SIM SHIM ENV SHIM_FAULT=segfault,route=self
  ${silent} COMMAND test_parthenon)
if(RUNUP_TEST_KOKKOS_POOL)
  runup_add_job(NAME parthenon.pool RANKS 2 SIM SHIM ENV SHIM_FAULT=host-copy,kind=pool
    EXPECT "device-mpi-broken[^\n]*Kokkos.*MALLOC_ASYNC=OFF" "stopped in time" COMMAND test_parthenon)
endif()

set(plain_mpi RANKS 2 SIM SHIM ENV SHIM_CLAIM=no SHIM_FAULT=host-copy)
set(stops EXPECT "device-mpi-broken.*HOST_COMM_BUFFERS=ON" "stopped in time")
runup_add_job(NAME parthenon.plain-mpi ${plain_mpi} ${stops} COMMAND test_parthenon)
if(RUNUP_HAVE_STAGING)
  runup_add_job(NAME parthenon.staged RANKS 2 SIM PRELOAD runup_staging REJECT "runup: (warning|error)"
    EXPECT "note .device-mpi-staged" "halos in pinned" finished COMMAND test_parthenon ${adaptive})
endif()

runup_add_test_program(test_parthenon_host_buffers like_parthenon.cpp LINK runup runup_sim MPI::MPI_C
  DEFINE PARTHENON_ENABLE_HOST_COMM_BUFFERS)
runup_link_kokkos(test_parthenon_host_buffers)
runup_add_job(NAME parthenon.host-buffers.static ${plain_mpi} ${silent}
  COMMAND test_parthenon_host_buffers parthenon/mesh/refinement=static)
runup_add_job(NAME parthenon.host-buffers.adaptive ${plain_mpi} ${stops}
  COMMAND test_parthenon_host_buffers ${adaptive})
runup_add_job(NAME parthenon.host-buffers.balanced ${plain_mpi} ${stops}
  COMMAND test_parthenon_host_buffers parthenon/loadbalancing/balancer=manual)
set(histogram parthenon/output3/file_type=histogram)
runup_add_job(NAME parthenon.host-buffers.histogram ${plain_mpi} ${stops}
  COMMAND test_parthenon_host_buffers ${histogram})
runup_add_job(NAME parthenon.only-reductions-fail RANKS 2 SIM SHIM ENV SHIM_FAULT=flip,op=allreduce
  EXPECT "MPI_Allreduce" "stopped in time" COMMAND test_parthenon ${histogram})
