# AMD memory under a real Open MPI and UCX, where MPI's claim says nothing of what UCX can do.
if(NOT RUNUP_TEST_MPI MATCHES "^openmpi")
  return()
endif()

set(large_bar ENV SIM_HOST_SIDE=open-file)
set(ucx ENV ${over_ucx} UCX_TLS=self,sm)
set(not_tried no plain/self=untested)
# Open MPI 4 makes no claim, and 5 says no.
runup_add_job(NAME check.ucx.without-rocm ${check_defaults} ${large_bar} ${ucx}
  EXPECT "warning .(device-mpi-untested[^\n]*UCX|device-mpi-broken).*--with-rocm"
  COMMAND test_check_verdict ${not_tried})
# What that caution is for.
runup_add_job(NAME check.ucx.without-rocm.forced ${check_defaults} ${large_bar} ${ucx}
  ENV RUNUP_DEVICE_MPI=require FAILS EXPECT "process_vm_readv.*Bad address" COMMAND test_check_verdict)
runup_add_job(NAME check.ucx.without-rocm.claim-yes ${check_defaults} SHIM
  ${large_bar} ${ucx} ENV SHIM_VERSION=openmpi5 SHIM_FAULT=host-copy
  EXPECT "UCX_TLS[^\n]*rocm_copy,rocm_ipc" COMMAND test_check_verdict ${not_tried} verdict=untested)

# No package has a UCX with ROCm. An empty library has its module's name, and the shim does its work.
add_library(uct_rocm SHARED ../sim/shim/gtl.c)
set(with_rocm SHIM PRELOAD uct_rocm ENV SHIM_VERSION=openmpi5 SHIM_CLAIM=no)
runup_add_job(NAME check.ucx.with-rocm.claim-no ${check_defaults} ${with_rocm} ENV ${over_ucx}
  UCX_TLS=self,sm,rocm COMMAND test_check_verdict yes plain/on-node=works finding=device-mpi-unclaimed)
runup_add_job(NAME check.ucx.with-rocm.no-claim ${check_defaults} SHIM PRELOAD uct_rocm
  ENV SHIM_CLAIM=none ${over_ucx} UCX_TLS=self,sm,rocm COMMAND test_check_verdict yes quiet)
runup_add_job(NAME check.ucx.with-rocm.reduces-on-the-cpu ${check_defaults} ${with_rocm} ENV ${over_ucx}
  UCX_TLS=self,sm,rocm RUNUP_CHECK_OPS=collectives SHIM_FAULT=host-copy,op=allreduce
  COMMAND test_check_verdict yes plain/allreduce=untested)
runup_add_job(NAME check.ucx.with-rocm.transport-left-out ${check_defaults} ${with_rocm} ${ucx}
  COMMAND test_check_verdict no never=device:p2p)
runup_add_job(NAME check.ucx.with-rocm.not-selected ${check_defaults} ${with_rocm}
  COMMAND test_check_verdict no never=device:p2p)
