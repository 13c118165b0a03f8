# Whether a transfer is tried, for each host side of the buffer and each claim. The simulated MPI
# would work in every cell, so a "no" here is caution and never a failure.
set(tried yes verdict=works)
set(not_tried no never=device:p2p)
set(force_advice EXPECT "RUNUP_DEVICE_MPI=require")

# The shim hands the real MPI memory that cannot be pinned, so that MPI must not ask the kernel.
set(no_kernel_copies OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma)

function(cell side claim)
  check(side.${side}.claim-${claim} SHIM
    ENV SIM_HOST_SIDE=${side} SHIM_CLAIM=${claim} ${no_kernel_copies} ${ARGN})
endfunction()

cell(host-memory yes ARGS ${tried} quiet)
cell(host-memory none EXPECT "may be slow" ARGS ${tried} finding=device-mpi-slow)
cell(host-memory no ${force_advice} ARGS ${not_tried} verdict=broken finding=device-mpi-broken)
cell(open-file yes ARGS ${tried} quiet)
cell(open-file none ${force_advice} ARGS ${not_tried} verdict=untested)
cell(open-file no ${force_advice} ARGS ${not_tried} verdict=broken finding=device-mpi-broken)
cell(closed-file yes ARGS ${tried} quiet)
cell(closed-file none ${force_advice} ARGS ${not_tried} verdict=untested)
cell(closed-file no ${force_advice} ARGS ${not_tried} verdict=broken)
if(RUNUP_DEVICE STREQUAL "cuda")
  cell(anonymous yes ARGS ${tried} quiet)
  cell(anonymous none ARGS ${tried} quiet)
  cell(anonymous no ARGS ${tried} finding=device-mpi-unclaimed)
  check(side.decoy-off SHIM ENV SHIM_CLAIM=none RUNUP_DECOY=off ARGS ${not_tried})
else()
  # HIP takes no decoy, even where the pages would allow one.
  cell(anonymous yes ARGS ${tried} quiet)
  cell(anonymous none ARGS ${not_tried} verdict=untested)
  cell(anonymous no ARGS ${not_tried} verdict=broken)
  check(side.false-claim SHIM FAILS ENV SHIM_FAULT=host-copy EXPECT "device-mpi-crash.*self, 8 B")
  check(side.open-file.wrong-data SHIM ENV SIM_HOST_SIDE=open-file SHIM_FAULT=flip,route=on-node
    ${no_kernel_copies} ARGS no plain/on-node=broken plain/self=works)
  check(side.cray-gtl-of-nvidia SHIM PRELOAD runup_sim_gtl_cuda
    ENV SHIM_VERSION=cray MPICH_GPU_SUPPORT_ENABLED=1 EXPECT "use -lmpi_gtl_hsa" ARGS ${not_tried})
endif()

check(side.forced SHIM ENV SIM_HOST_SIDE=closed-file SHIM_CLAIM=no RUNUP_DEVICE_MPI=require
  ARGS ${tried})
check(side.most-cautious-rank-decides SHIM ENV SIM_HOST_SIDE=host-memory
  SIM_HOST_SIDE_RANK1=closed-file SHIM_CLAIM=none ARGS ${not_tried} verdict=untested)
