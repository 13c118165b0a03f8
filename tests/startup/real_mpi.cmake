# Real MPI libraries on the simulated CUDA driver, with no shim.

runup_add_test_program(test_one_call one_call.c LINK runup runup_sim MPI::MPI_C)
runup_add_test_program(test_operations operations.c LINK runup)

# add_stack(name p2p allreduce [EXPECT ...] [ENV ...]): a whole program, and then each answer.
function(add_stack name p2p allreduce)
  set(answer yes)
  if(p2p STREQUAL "broken")
    set(answer no "on the CPU")
  endif()
  runup_add_job(NAME startup.real.${name} RANKS 4 SIM ${ARGN} COMMAND test_one_call ${answer})
  runup_add_job(NAME startup.real.${name}.operations RANKS 2 SIM ${ARGN}
    COMMAND test_operations ${p2p} ${allreduce})
endfunction()

set(tcp OMPI_MCA_btl=self,tcp)
if(RUNUP_TEST_MPI STREQUAL "mpich")
  set(claim "no CUDA support")
  if(MPI_C_COMPILER MATCHES "_abi$") # the standard ABI's header declares no query for GPU support
    set(claim "no claim of CUDA support")
  endif()
  add_stack(mpich broken broken EXPECT "MPICH .* ${claim}.*--with-cuda")
  runup_add_job(NAME startup.real.two-nodes NODES A:2,B:2 SIM COMMAND test_operations broken broken)
elseif(RUNUP_TEST_MPI STREQUAL "openmpi4" AND NOT RUNUP_TEST_MPI_CUDA)
  add_stack(shared-memory broken broken EXPECT "Open MPI 4.* no CUDA support.*--with-cuda")
  add_stack(tcp broken broken ENV ${tcp})
  runup_add_job(NAME startup.real.two-nodes NODES A:2,B:2 SIM COMMAND test_operations broken broken)
  # What the decoy is for.
  runup_add_job(NAME startup.real.no-decoy RANKS 2 SIM ENV RUNUP_DECOY=off RUNUP_DEVICE_MPI=require
    FAILS EXPECT "device-mpi-crash" COMMAND test_start)
elseif(RUNUP_TEST_MPI STREQUAL "openmpi5" AND RUNUP_TEST_MPI_CUDA)
  set(on OMPI_MCA_opal_cuda_support=1)
  set(ucx ${on} ${over_ucx})
  add_stack(support-off broken broken EXPECT "opal_cuda_support 1" ENV OMPI_MCA_opal_cuda_support=0)
  add_stack(shared-memory works works REJECT "runup" ENV ${on})
  add_stack(tcp works works REJECT "runup" ENV ${on} ${tcp})
  add_stack(no-cuda-collectives works broken ENV ${on} OMPI_MCA_coll=^cuda)
  add_stack(ucx-without-module broken works PRELOAD runup_sim_nvml
    EXPECT "although Open MPI 5.* claims CUDA support.*UCX" ENV ${ucx} UCX_MODULES=^cuda)
  add_stack(ucx-without-transport broken works PRELOAD runup_sim_nvml
    EXPECT "UCX_TLS.*cuda_copy" ENV ${ucx} UCX_TLS=self,sm)
  add_stack(ucx works works PRELOAD runup_sim_nvml ENV ${ucx} UCX_TLS=self,sm,cuda_copy)
  add_stack(ucx-without-cache works works PRELOAD runup_sim_nvml
    ENV ${ucx} UCX_TLS=self,sm,cuda_copy UCX_MEMTYPE_CACHE=n)
  runup_add_job(NAME startup.real.two-nodes NODES A:2,B:2 SIM ENV ${on}
    COMMAND test_operations works works)
endif()
