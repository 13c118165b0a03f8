# Nodes with GPUDirect RDMA, whose network driver would take an open decoy for the buffer.
add_library(test_peer_memory MODULE peer_memory.c)
set_target_properties(test_peer_memory PROPERTIES C_VISIBILITY_PRESET default)

set(with_gpudirect ${check_defaults} PRELOAD test_peer_memory)
if(RUNUP_TEST_MPI_CUDA AND RUNUP_TEST_MPI STREQUAL "openmpi5")
  runup_add_job(NAME check.gpudirect.real.deep ${with_gpudirect} ENV OMPI_MCA_opal_cuda_support=1
    TIMEOUT 180
    COMMAND test_check_verdict deep yes has=collectives plain/iallreduce=broken:cpu-touch
      plain/ibcast=works)
  runup_add_job(NAME check.gpudirect.real.ucx-without-cuda-transport ${with_gpudirect}
    PRELOAD runup_sim_nvml ENV ${over_ucx} OMPI_MCA_opal_cuda_support=1 UCX_TLS=self,sm
    COMMAND test_check_verdict no plain/self=broken:cpu-touch plain/on-node=broken:cpu-touch)
  return()
endif()
runup_add_job(NAME check.gpudirect.real.plain-mpi ${with_gpudirect} NODES A:2,B:1
  ENV RUNUP_CHECK_OPS=collectives
  COMMAND test_check_verdict no plain/self=broken:cpu-touch plain/on-node=broken:cpu-touch
    plain/between-nodes=broken:cpu-touch)
runup_add_job(NAME check.gpudirect.real.plain-mpi-between-nodes-alone ${with_gpudirect} NODES A:1,B:1
  COMMAND test_check_verdict waive-self no plain/between-nodes=broken:cpu-touch)
if(NOT RUNUP_TEST_FULL)
  return()
endif()

set(pins SHIM_FAULT=pin,min=16384)
runup_add_job(NAME check.gpudirect.every-route ${with_gpudirect} NODES A:2,B:2 SHIM ENV ${pins} ${all_ops}
  COMMAND test_check_verdict yes quiet plain/self=works plain/on-node=works plain/between-nodes=works
    has=collectives has=nonblocking has=one-sided)
foreach(module nv_peer_mem efa_nv_peermem)
  runup_add_job(NAME check.gpudirect.${module} ${with_gpudirect} SHIM ENV ${pins} TEST_MODULE=${module}
    COMMAND test_check_verdict yes quiet)
endforeach()
runup_add_job(NAME check.gpudirect.of-another-device ${with_gpudirect} SHIM ENV ${pins} TEST_MODULE=other
  COMMAND test_check_verdict no)
runup_add_job(NAME check.gpudirect.every-size ${with_gpudirect} SHIM
  ENV SHIM_FAULT=pin SHIM_CLAIM=none RUNUP_CHECK_POOL=all-routes
  COMMAND test_check_verdict allocator=slice yes quiet pool/on-node=works)
runup_add_job(NAME check.gpudirect.network-alone ${with_gpudirect} NODES A:1,B:1 SHIM ENV ${pins}
  COMMAND test_check_verdict waive-self yes quiet plain/between-nodes=works)
runup_add_job(NAME check.gpudirect.network-pins-every-size ${with_gpudirect} SHIM NODES A:1,B:1
  ENV SHIM_FAULT=pin,route=between-nodes COMMAND test_check_verdict yes quiet plain/between-nodes=works)

runup_add_job(NAME check.gpudirect.false-claim ${with_gpudirect} SHIM NODES A:2,B:1
  ENV SHIM_FAULT=host-copy REJECT "RUNUP_DECOY=off"
  COMMAND test_check_verdict no plain/self=broken:cpu-touch plain/on-node=broken:cpu-touch
    plain/between-nodes=broken:cpu-touch)
runup_add_job(NAME check.gpudirect.false-claim-when-large ${with_gpudirect} SHIM NODES A:2,B:1
  ENV SHIM_FAULT=host-copy,min=16384
  COMMAND test_check_verdict no plain/self=broken:cpu-touch plain/on-node=broken:cpu-touch
    plain/between-nodes=broken:cpu-touch)
runup_add_job(NAME check.gpudirect.false-claim-when-large-on-node ${with_gpudirect} SHIM
  ENV SHIM_FAULT=host-copy,min=16384,route=on-node
  COMMAND test_check_verdict no plain/self=works plain/on-node=broken:cpu-touch)
runup_add_job(NAME check.gpudirect.false-claim-between-nodes ${with_gpudirect} SHIM NODES A:1,B:1
  ENV SHIM_FAULT=touch,route=between-nodes
  COMMAND test_check_verdict no plain/self=works plain/between-nodes=broken:cpu-touch)
runup_add_job(NAME check.gpudirect.one-operation-on-the-cpu ${with_gpudirect} SHIM ENV ${pins},op=p2p+ibcast
  SHIM_FAULT2=host-copy,op=iallreduce RUNUP_CHECK_OPS=nonblocking-collectives
  COMMAND test_check_verdict yes plain/iallreduce=broken:cpu-touch plain/ibcast=works)
runup_add_job(NAME check.gpudirect.other-faults-still-crash ${with_gpudirect} SHIM FAILS
  ENV SHIM_FAULT=segfault EXPECT "device-mpi-crash" COMMAND test_check_verdict)
runup_add_job(NAME check.gpudirect.false-claim-on-the-first-route ${with_gpudirect} SHIM NODES A:1,B:1
  ENV SHIM_FAULT=host-copy COMMAND test_check_verdict waive-self no plain/between-nodes=broken:cpu-touch)
if(RUNUP_TEST_MPI MATCHES "^openmpi")
  runup_add_job(NAME check.gpudirect.real.tcp-within-a-node ${with_gpudirect} ENV OMPI_MCA_btl=self,tcp
    COMMAND test_check_verdict waive-self no plain/on-node=broken:cpu-touch)
  runup_add_job(NAME check.gpudirect.false-claim-over-ucx-without-cuda ${with_gpudirect} SHIM
    ENV ${over_ucx} UCX_TLS=self,sm SHIM_FAULT=host-copy,min=16384,route=on-node
    COMMAND test_check_verdict no plain/on-node=broken:cpu-touch)
endif()
