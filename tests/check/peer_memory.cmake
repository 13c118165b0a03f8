# Nodes with GPUDirect RDMA, whose network driver would take an open decoy for the buffer.
add_library(test_peer_memory MODULE peer_memory.c)
set_target_properties(test_peer_memory PROPERTIES C_VISIBILITY_PRESET default)

function(with_module name)
  check(gpudirect.${name} PRELOAD test_peer_memory ${ARGN})
endfunction()

set(touched "broken:on the CPU")
if(RUNUP_TEST_MPI_CUDA AND RUNUP_TEST_MPI STREQUAL "openmpi5")
  with_module(real.deep ENV OMPI_MCA_opal_cuda_support=1 TIMEOUT 180
    ARGS deep yes has=collectives "plain/iallreduce=${touched}" plain/ibcast=works)
  with_module(real.ucx-without-cuda-transport PRELOAD runup_sim_nvml ENV ${over_ucx}
    OMPI_MCA_opal_cuda_support=1 UCX_TLS=self,sm ARGS no "plain/self=${touched}" "plain/on-node=${touched}")
  return()
endif()
with_module(real.plain-mpi NODES A:2,B:1 ENV RUNUP_CHECK_OPS=collectives
  ARGS no "plain/self=${touched}" "plain/on-node=${touched}" "plain/between-nodes=${touched}")
with_module(real.plain-mpi-between-nodes-alone NODES A:1,B:1
  ARGS waive-self no "plain/between-nodes=${touched}")
if(NOT RUNUP_TEST_FULL)
  return()
endif()

set(pins SHIM ENV SHIM_FAULT=pin,min=16384)
with_module(every-route NODES A:2,B:2 ${pins} ${all_ops}
  ARGS yes quiet plain/self=works plain/on-node=works plain/between-nodes=works has=collectives
    has=nonblocking has=one-sided)
foreach(module nv_peer_mem efa_nv_peermem)
  with_module(${module} ${pins} TEST_MODULE=${module} ARGS yes quiet)
endforeach()
with_module(of-another-device ${pins} TEST_MODULE=other ARGS no)
with_module(every-size SHIM ENV SHIM_FAULT=pin SHIM_CLAIM=none RUNUP_CHECK_POOL=all-routes
  ARGS allocator=slice yes quiet pool/on-node=works)
with_module(network-alone NODES A:1,B:1 ${pins} ARGS waive-self yes quiet plain/between-nodes=works)
with_module(network-pins-every-size SHIM NODES A:1,B:1 ENV SHIM_FAULT=pin,route=between-nodes
  ARGS yes quiet plain/between-nodes=works)

with_module(false-claim SHIM NODES A:2,B:1 ENV SHIM_FAULT=host-copy REJECT "RUNUP_DECOY=off"
  ARGS no "plain/self=${touched}" "plain/on-node=${touched}" "plain/between-nodes=${touched}")
with_module(false-claim-when-large SHIM NODES A:2,B:1 ENV SHIM_FAULT=host-copy,min=16384
  ARGS no "plain/self=${touched}" "plain/on-node=${touched}" "plain/between-nodes=${touched}")
with_module(false-claim-when-large-on-node SHIM ENV SHIM_FAULT=host-copy,min=16384,route=on-node
  ARGS no plain/self=works "plain/on-node=${touched}")
with_module(false-claim-between-nodes SHIM NODES A:1,B:1 ENV SHIM_FAULT=touch,route=between-nodes
  ARGS no plain/self=works "plain/between-nodes=${touched}")
with_module(one-operation-on-the-cpu ${pins},op=p2p+ibcast SHIM_FAULT2=host-copy,op=iallreduce
  RUNUP_CHECK_OPS=nonblocking-collectives ARGS yes "plain/iallreduce=${touched}" plain/ibcast=works)
with_module(other-faults-still-crash SHIM FAILS ENV SHIM_FAULT=segfault EXPECT "device-mpi-crash")
with_module(false-claim-on-the-first-route SHIM NODES A:1,B:1 ENV SHIM_FAULT=host-copy
  ARGS waive-self no "plain/between-nodes=${touched}")
if(RUNUP_TEST_MPI MATCHES "^openmpi")
  with_module(real.tcp-within-a-node ENV OMPI_MCA_btl=self,tcp ARGS waive-self no "plain/on-node=${touched}")
  with_module(false-claim-over-ucx-without-cuda SHIM ENV ${over_ucx} UCX_TLS=self,sm
    SHIM_FAULT=host-copy,min=16384,route=on-node ARGS no "plain/on-node=${touched}")
endif()
