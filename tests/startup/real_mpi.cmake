# Real MPI libraries on the simulated CUDA driver, with no shim.

runup_add_test_program(test_one_call one_call.c LINK runup runup_sim MPI::MPI_C)
runup_add_test_program(test_operations operations.c LINK runup)

# Each set-up of MPI has two jobs: a whole program, and the answers for point-to-point and allreduce.
set(tcp OMPI_MCA_btl=self,tcp)
if(RUNUP_TEST_MPI STREQUAL "mpich")
  set(claim no)
  if(MPI_C_COMPILER MATCHES "_abi$") # the standard ABI's header declares no query for GPU support
    set(claim none)
  endif()

  set(setup_mpich EXPECT "claim=${claim}\n" "device-mpi-broken.[^\n]*MPICH .*--with-cuda")
  runup_add_job(NAME startup.real.mpich RANKS 4 SIM ${setup_mpich}
    COMMAND test_one_call no CPU)
  runup_add_job(NAME startup.real.mpich.operations RANKS 2 SIM ${setup_mpich}
    COMMAND test_operations broken broken)

  runup_add_job(NAME startup.real.two-nodes NODES A:2,B:2 SIM COMMAND test_operations broken broken)
elseif(RUNUP_TEST_MPI STREQUAL "openmpi4" AND NOT RUNUP_TEST_MPI_CUDA)
  set(setup_shared_memory EXPECT "claim=no\n" "device-mpi-broken.[^\n]*Open MPI 4.*--with-cuda")
  runup_add_job(NAME startup.real.shared-memory RANKS 4 SIM ${setup_shared_memory}
    COMMAND test_one_call no CPU)
  runup_add_job(NAME startup.real.shared-memory.operations RANKS 2 SIM ${setup_shared_memory}
    COMMAND test_operations broken broken)

  set(setup_tcp ENV ${tcp})
  runup_add_job(NAME startup.real.tcp RANKS 4 SIM ${setup_tcp} COMMAND test_one_call no CPU)
  runup_add_job(NAME startup.real.tcp.operations RANKS 2 SIM ${setup_tcp}
    COMMAND test_operations broken broken)

  runup_add_job(NAME startup.real.two-nodes NODES A:2,B:2 SIM COMMAND test_operations broken broken)
  # What the decoy is for.
  runup_add_job(NAME startup.real.no-decoy RANKS 2 SIM ENV RUNUP_DECOY=off RUNUP_DEVICE_MPI=require
    FAILS EXPECT "device-mpi-crash" COMMAND test_start)
elseif(RUNUP_TEST_MPI STREQUAL "openmpi5" AND RUNUP_TEST_MPI_CUDA)
  set(on OMPI_MCA_opal_cuda_support=1)
  set(ucx ${on} ${over_ucx})

  set(setup_support_off EXPECT "opal_cuda_support 1" ENV OMPI_MCA_opal_cuda_support=0)
  runup_add_job(NAME startup.real.support-off RANKS 4 SIM ${setup_support_off}
    COMMAND test_one_call no CPU)
  runup_add_job(NAME startup.real.support-off.operations RANKS 2 SIM ${setup_support_off}
    COMMAND test_operations broken broken)

  set(setup_shared_memory REJECT "runup" ENV ${on})
  runup_add_job(NAME startup.real.shared-memory RANKS 4 SIM ${setup_shared_memory}
    COMMAND test_one_call yes)
  runup_add_job(NAME startup.real.shared-memory.operations RANKS 2 SIM ${setup_shared_memory}
    COMMAND test_operations works works)

  set(setup_tcp REJECT "runup" ENV ${on} ${tcp})
  runup_add_job(NAME startup.real.tcp RANKS 4 SIM ${setup_tcp} COMMAND test_one_call yes)
  runup_add_job(NAME startup.real.tcp.operations RANKS 2 SIM ${setup_tcp}
    COMMAND test_operations works works)

  set(setup_no_cuda_collectives ENV ${on} OMPI_MCA_coll=^cuda)
  runup_add_job(NAME startup.real.no-cuda-collectives RANKS 4 SIM ${setup_no_cuda_collectives}
    COMMAND test_one_call yes)
  runup_add_job(NAME startup.real.no-cuda-collectives.operations RANKS 2 SIM
    ${setup_no_cuda_collectives} COMMAND test_operations works broken)

  set(setup_ucx_without_module PRELOAD runup_sim_nvml
    EXPECT "claim=yes\n" "device-mpi-broken.[^\n]*Open MPI 5.*UCX" ENV ${ucx} UCX_MODULES=^cuda)
  runup_add_job(NAME startup.real.ucx-without-module RANKS 4 SIM ${setup_ucx_without_module}
    COMMAND test_one_call no CPU)
  runup_add_job(NAME startup.real.ucx-without-module.operations RANKS 2 SIM ${setup_ucx_without_module}
    COMMAND test_operations broken works)

  set(setup_ucx_without_transport PRELOAD runup_sim_nvml EXPECT "UCX_TLS.*cuda_copy"
    ENV ${ucx} UCX_TLS=self,sm)
  runup_add_job(NAME startup.real.ucx-without-transport RANKS 4 SIM ${setup_ucx_without_transport}
    COMMAND test_one_call no CPU)
  runup_add_job(NAME startup.real.ucx-without-transport.operations RANKS 2 SIM
    ${setup_ucx_without_transport} COMMAND test_operations broken works)

  set(setup_ucx PRELOAD runup_sim_nvml ENV ${ucx} UCX_TLS=self,sm,cuda_copy)
  runup_add_job(NAME startup.real.ucx RANKS 4 SIM ${setup_ucx} ENV UCX_MEM_LOG_LEVEL=info
    EXPECT "cuda memory hooks[^\n]*installed" COMMAND test_one_call yes)
  runup_add_job(NAME startup.real.ucx.operations RANKS 2 SIM ${setup_ucx}
    COMMAND test_operations works works)

  set(setup_ucx_without_cache PRELOAD runup_sim_nvml
    ENV ${ucx} UCX_TLS=self,sm,cuda_copy UCX_MEMTYPE_CACHE=n)
  runup_add_job(NAME startup.real.ucx-without-cache RANKS 4 SIM ${setup_ucx_without_cache}
    COMMAND test_one_call yes)
  runup_add_job(NAME startup.real.ucx-without-cache.operations RANKS 2 SIM ${setup_ucx_without_cache}
    COMMAND test_operations works works)

  runup_add_job(NAME startup.real.two-nodes NODES A:2,B:2 SIM ENV ${on}
    COMMAND test_operations works works)
endif()
