# Drawn calls leave the same bytes in device memory as in host memory.
runup_add_plain_program(random random/collectives.c random/completion.c random/failures.c
  random/kernels.c random/local.c random/main.c random/messages.c random/reductions.c random/types.c)

function(runup_add_random_jobs name)
  set(job ${staged} TIMEOUT 120 ${ARGN} REJECT "runup: (warning|error)"
    EXPECT "rank 0: 0 of 300 cases differ, after [1-9]")
  runup_add_job(NAME staging.random.${name} RANKS 2 ${job} COMMAND test_staging_random 1 300)
  # The program itself pins 32 MiB.
  runup_add_job(NAME staging.random.${name}.two-nodes NODES A:2,B:1 ${job} ENV SIM_PINNED_MIB=33 ${one_sided_over_tcp}
    COMMAND test_staging_random 1001 300)
endfunction()

runup_add_random_jobs(plain-mpi ENV SIM_MANAGED_IS_STALE=1 EXPECT "note .device-mpi-staged.[^\n]*${every_call}")
if(RUNUP_TEST_MPI_CUDA AND RUNUP_TEST_MPI STREQUAL "openmpi5")
  set(cuda_on ENV OMPI_MCA_opal_cuda_support=1)
  runup_add_random_jobs(works-in-part ${cuda_on} ENV RUNUP_CHECK_OPS=collectives,nonblocking-collectives
    EXPECT "device-mpi-staged[^\n]*${nonblocking_reductions}" REJECT "${point_to_point}|${every_call}|MPI_Allreduce,")
  runup_add_random_jobs(without-cuda-collectives ${cuda_on} ENV "OMPI_MCA_coll=^cuda"
    EXPECT "device-mpi-staged[^\n]*MPI_Allreduce," "device-mpi-staged.*[ _]coll[ =][^\n]*cuda")
  set(ucx PRELOAD runup_sim_nvml ${cuda_on} ENV ${over_ucx})
  runup_add_random_jobs(ucx ${ucx} ENV UCX_TLS=self,sm,tcp,cuda_copy REJECT "${point_to_point}|${every_call}")
  runup_add_random_jobs(claims-wrongly ${ucx} ENV UCX_TLS=self,sm,tcp
    EXPECT "device-mpi-staged[^\n]*${point_to_point}[^\n]*${eight_bytes}" "UCX_TLS[^\n]*cuda_copy,cuda_ipc")
endif()
