# Real MPI libraries, with no shim.
if(NOT RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME check.real.plain-mpi ${check_defaults}
    COMMAND test_check_verdict no never=fault:p2p)
elseif(RUNUP_TEST_MPI_CUDA AND RUNUP_TEST_MPI STREQUAL "openmpi5")
  set(cuda_on OMPI_MCA_opal_cuda_support=1)
  set(ucx PRELOAD runup_sim_nvml ENV ${cuda_on} ${over_ucx})
  runup_add_job(NAME check.real.ucx-cuda-copy ${check_defaults} ${ucx}
    ENV UCX_TLS=self,sm,cuda_copy RUNUP_CHECK_OPS=collectives
    COMMAND test_check_verdict allocator=slice yes has=collectives quiet program/on-node=works)
  runup_add_job(NAME check.real.ucx-without-cuda-transport ${check_defaults} ${ucx} ENV UCX_TLS=self,sm
    EXPECT "UCX_TLS[^\n]*cuda_copy,cuda_ipc" REJECT ucx_info opal_cuda_support
    COMMAND test_check_verdict no plain/on-node=broken:cpu-touch)
  file(CONFIGURE OUTPUT site/ucx.conf CONTENT "UCX_TLS=self,sm\n")
  runup_add_job(NAME check.real.ucx-transports-from-a-file ${check_defaults} ${ucx}
    ENV RUNUP_DECOY=off "UCX_CONFIG_DIR=${CMAKE_CURRENT_BINARY_DIR}/site"
    EXPECT "UCX_TLS[^\n]*cuda_copy,cuda_ipc" COMMAND test_check_verdict no verdict=untested)
  runup_add_job(NAME check.real.ucx-knows-cuda-and-open-mpi-does-not ${check_defaults} ${ucx}
    ENV OMPI_MCA_opal_cuda_support=0 RUNUP_DECOY=off UCX_TLS=self,sm,cuda_copy
    COMMAND test_check_verdict yes finding=device-mpi-unclaimed)
  file(CONFIGURE OUTPUT damaged/mca_accelerator_cuda.so CONTENT "no library")
  set(damaged ENV ${cuda_on} "OMPI_MCA_mca_base_component_path=${CMAKE_CURRENT_BINARY_DIR}/damaged")
  runup_add_job(NAME check.real.plug-in-cannot-load ${check_defaults} ${damaged}
    EXPECT "--mca mca_base_component_show_load_errors 1" REJECT "unable to open" COMMAND test_check_verdict no)
  runup_add_job(NAME check.real.plug-in-cannot-load.remedy ${check_defaults} ${damaged}
    ENV OMPI_MCA_mca_base_component_show_load_errors=1 EXPECT "unable to open mca_accelerator_cuda"
    COMMAND test_check_verdict no)
  runup_add_job(NAME check.real.two-nodes ${check_defaults} NODES A:2,B:1 ENV ${cuda_on}
    COMMAND test_check_verdict yes quiet plain/between-nodes=works)
  # Open MPI 5 reduces device memory on the CPU in its non-blocking collectives.
  runup_add_job(NAME check.real.deep ${check_defaults} ENV ${cuda_on} TIMEOUT 180
    COMMAND test_check_verdict deep yes has=collectives lacks=nonblocking plain/iallreduce=broken:cpu-touch
      managed/on-node=works pool/on-node=works "reason=64 MiB")
  runup_add_job(NAME check.real.without-cuda-collectives ${check_defaults}
    ENV ${cuda_on} "OMPI_MCA_coll=^cuda" RUNUP_CHECK_OPS=collectives
    EXPECT "warning .device-mpi-broken.*[ _]coll[ =][^\n]*cuda"
    COMMAND test_check_verdict yes lacks=collectives plain/allreduce=broken)
else()
  runup_add_job(NAME check.real.one-rank-broadcasts-nothing ${check_defaults} RANKS 1
    ENV RUNUP_CHECK_OPS=collectives EXPECT "--with-cuda"
    COMMAND test_check_verdict no lacks=collectives plain/bcast=untested plain/allreduce=broken)
  runup_add_job(NAME check.real.plain-mpi-all-operations ${check_defaults} NODES A:2,B:1
    ENV RUNUP_CHECK_OPS=collectives,nonblocking-collectives
    COMMAND test_check_verdict no plain/self=broken:cpu-touch plain/on-node=broken:cpu-touch
      plain/between-nodes=broken:cpu-touch plain/allreduce=broken:cpu-touch plain/alltoall=broken:cpu-touch
      plain/ibcast=broken:cpu-touch)
endif()
if(RUNUP_TEST_MPI STREQUAL "mpich")
  runup_add_job(NAME check.shim-over-mpich ${check_defaults} SHIM
    ENV ${all_ops} SHIM_FAULT=flip,op=ibcast
    COMMAND test_check_verdict yes has=collectives has=one-sided lacks=nonblocking plain/ibcast=broken)
endif()
