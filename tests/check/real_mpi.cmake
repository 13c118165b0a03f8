# Real MPI libraries, with no shim.
set(touched "broken:on the CPU")
if(RUNUP_DEVICE STREQUAL "hip")
  check(real.plain-mpi ARGS no never=fault:p2p)
elseif(RUNUP_TEST_MPI_CUDA AND RUNUP_TEST_MPI STREQUAL "openmpi5")
  set(cuda_on OMPI_MCA_opal_cuda_support=1)
  set(ucx PRELOAD runup_sim_nvml ENV ${cuda_on} ${over_ucx})
  check(real.ucx-cuda-copy ${ucx} UCX_TLS=self,sm,cuda_copy RUNUP_CHECK_OPS=collectives
    ARGS allocator=slice yes has=collectives quiet program/on-node=works)
  check(real.ucx-without-cuda-transport ${ucx} UCX_TLS=self,sm
    EXPECT "UCX_TLS has no CUDA transport" REJECT "has not loaded its module|opal_cuda_support"
    ARGS no "plain/on-node=${touched}")
  file(CONFIGURE OUTPUT site/ucx.conf CONTENT "UCX_TLS=self,sm\n")
  check(real.ucx-transports-from-a-file ${ucx} RUNUP_DECOY=off "UCX_CONFIG_DIR=${CMAKE_CURRENT_BINARY_DIR}/site"
    EXPECT "UCX_TLS has no CUDA transport" ARGS no verdict=untested)
  check(real.ucx-knows-cuda-and-open-mpi-does-not ${ucx} OMPI_MCA_opal_cuda_support=0 RUNUP_DECOY=off
    UCX_TLS=self,sm,cuda_copy ARGS yes finding=device-mpi-unclaimed)
  check(real.two-nodes NODES A:2,B:1 ENV ${cuda_on} ARGS yes quiet plain/between-nodes=works)
  # Open MPI 5 reduces device memory on the CPU in its non-blocking collectives.
  check(real.deep ENV ${cuda_on} TIMEOUT 180
    ARGS deep yes has=collectives lacks=nonblocking "plain/iallreduce=${touched}"
      managed/on-node=works pool/on-node=works "reason=64 MiB")
  check(real.without-cuda-collectives ENV ${cuda_on} "OMPI_MCA_coll=^cuda" RUNUP_CHECK_OPS=collectives
    EXPECT "leaves out Open MPI's cuda component" ARGS yes lacks=collectives plain/allreduce=broken)
else()
  check(real.one-rank-broadcasts-nothing RANKS 1 ENV RUNUP_CHECK_OPS=collectives EXPECT "--with-cuda"
    ARGS no lacks=collectives plain/bcast=untested plain/allreduce=broken)
  check(real.plain-mpi-all-operations NODES A:2,B:1 ENV RUNUP_CHECK_OPS=collectives,nonblocking-collectives
    ARGS no "plain/self=${touched}" "plain/on-node=${touched}" "plain/between-nodes=${touched}"
      "plain/allreduce=${touched}" "plain/alltoall=${touched}" "plain/ibcast=${touched}")
endif()
if(RUNUP_TEST_MPI STREQUAL "mpich")
  check(shim-over-mpich SHIM ENV ${all_ops} SHIM_FAULT=flip,op=ibcast
    ARGS yes has=collectives has=one-sided lacks=nonblocking plain/ibcast=broken)
endif()
