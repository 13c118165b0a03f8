# AMD memory under a real Open MPI and UCX, where MPI's claim says nothing of what UCX can do.
if(NOT RUNUP_TEST_MPI MATCHES "^openmpi")
  return()
endif()

set(large_bar ENV SIM_HOST_SIDE=open-file)
set(ucx ENV ${over_ucx} UCX_TLS=self,sm)
set(not_tried no plain/self=untested)
# Open MPI 4 makes no claim, and 5 says no.
check(ucx.without-rocm ${large_bar} ${ucx}
  EXPECT "(UCX that has no transport|says that it has no HIP support).*--with-rocm" ARGS ${not_tried})
# What that caution is for.
check(ucx.without-rocm.forced ${large_bar} ${ucx} RUNUP_DEVICE_MPI=require FAILS
  EXPECT "process_vm_readv.*Bad address")
check(ucx.without-rocm.claim-yes SHIM ${large_bar} ${ucx} SHIM_VERSION=openmpi5 SHIM_FAULT=host-copy
  EXPECT "UCX_TLS has no ROCm transport" ARGS ${not_tried} verdict=untested)

# No package has a UCX with ROCm. An empty library has its module's name, and the shim does its work.
add_library(uct_rocm SHARED ../sim/shim/gtl.c)
set(with_rocm SHIM PRELOAD uct_rocm ENV SHIM_VERSION=openmpi5 SHIM_CLAIM=no)
check(ucx.with-rocm.claim-no ${with_rocm} ${over_ucx} UCX_TLS=self,sm,rocm
  ARGS yes plain/on-node=works finding=device-mpi-unclaimed)
check(ucx.with-rocm.no-claim SHIM PRELOAD uct_rocm ENV SHIM_CLAIM=none ${over_ucx} UCX_TLS=self,sm,rocm
  ARGS yes quiet)
check(ucx.with-rocm.reduces-on-the-cpu ${with_rocm} ${over_ucx} UCX_TLS=self,sm,rocm
  RUNUP_CHECK_OPS=collectives SHIM_FAULT=host-copy,op=allreduce ARGS yes plain/allreduce=untested)
check(ucx.with-rocm.transport-left-out ${with_rocm} ${ucx} ARGS no never=device:p2p)
check(ucx.with-rocm.not-selected ${with_rocm} ARGS no never=device:p2p)
