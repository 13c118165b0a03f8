# Whether a transfer is tried, for each host side of the buffer and each claim. The simulated MPI
# would work in every case, so a "no" here is caution and never a failure.
set(tried yes verdict=works)
set(not_tried no never=device:p2p)
set(force_advice EXPECT "RUNUP_DEVICE_MPI=require")

# The shim hands the real MPI memory that cannot be pinned, so that MPI must not ask the kernel.
# UCX would take TCP instead, over which MPICH 4.0 now and then hangs in MPI_Finalize.
set(no_kernel_copies OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma UCX_TLS=^cma,tcp)

runup_add_job(NAME check.side.host-memory.claim-yes ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=host-memory SHIM_CLAIM=yes ${no_kernel_copies}
  COMMAND test_check_verdict ${tried} quiet)
runup_add_job(NAME check.side.host-memory.claim-none ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=host-memory SHIM_CLAIM=none ${no_kernel_copies} EXPECT "note .device-mpi-slow"
  COMMAND test_check_verdict ${tried} finding=device-mpi-slow)
runup_add_job(NAME check.side.host-memory.claim-no ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=host-memory SHIM_CLAIM=no ${no_kernel_copies} ${force_advice}
  COMMAND test_check_verdict ${not_tried} verdict=broken finding=device-mpi-broken)
runup_add_job(NAME check.side.open-file.claim-yes ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=open-file SHIM_CLAIM=yes ${no_kernel_copies}
  COMMAND test_check_verdict ${tried} quiet)
runup_add_job(NAME check.side.open-file.claim-none ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=open-file SHIM_CLAIM=none ${no_kernel_copies} ${force_advice}
  COMMAND test_check_verdict ${not_tried} verdict=untested)
runup_add_job(NAME check.side.open-file.claim-no ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=open-file SHIM_CLAIM=no ${no_kernel_copies} ${force_advice}
  COMMAND test_check_verdict ${not_tried} verdict=broken finding=device-mpi-broken)
runup_add_job(NAME check.side.closed-file.claim-yes ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=closed-file SHIM_CLAIM=yes ${no_kernel_copies}
  COMMAND test_check_verdict ${tried} quiet)
runup_add_job(NAME check.side.closed-file.claim-none ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=closed-file SHIM_CLAIM=none ${no_kernel_copies} ${force_advice}
  COMMAND test_check_verdict ${not_tried} verdict=untested)
runup_add_job(NAME check.side.closed-file.claim-no ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=closed-file SHIM_CLAIM=no ${no_kernel_copies} ${force_advice}
  COMMAND test_check_verdict ${not_tried} verdict=broken)
runup_add_job(NAME check.side.anonymous.claim-yes ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=anonymous SHIM_CLAIM=yes ${no_kernel_copies}
  COMMAND test_check_verdict ${tried} quiet)
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME check.side.anonymous.claim-none ${check_defaults} SHIM
    ENV SIM_HOST_SIDE=anonymous SHIM_CLAIM=none ${no_kernel_copies}
    COMMAND test_check_verdict ${tried} quiet)
  runup_add_job(NAME check.side.anonymous.claim-no ${check_defaults} SHIM
    ENV SIM_HOST_SIDE=anonymous SHIM_CLAIM=no ${no_kernel_copies}
    COMMAND test_check_verdict ${tried} finding=device-mpi-unclaimed)
  runup_add_job(NAME check.side.decoy-off ${check_defaults} SHIM ENV SHIM_CLAIM=none RUNUP_DECOY=off
    COMMAND test_check_verdict ${not_tried})
else()
  # HIP takes no decoy, even where the pages would allow one.
  runup_add_job(NAME check.side.anonymous.claim-none ${check_defaults} SHIM
    ENV SIM_HOST_SIDE=anonymous SHIM_CLAIM=none ${no_kernel_copies}
    COMMAND test_check_verdict ${not_tried} verdict=untested)
  runup_add_job(NAME check.side.anonymous.claim-no ${check_defaults} SHIM
    ENV SIM_HOST_SIDE=anonymous SHIM_CLAIM=no ${no_kernel_copies}
    COMMAND test_check_verdict ${not_tried} verdict=broken)
  runup_add_job(NAME check.side.false-claim ${check_defaults} SHIM FAILS ENV SHIM_FAULT=host-copy
    EXPECT "error .device-mpi-crash.[^\n]*${eight_bytes}" REJECT "${two_ranks}" COMMAND test_check_verdict)
  runup_add_job(NAME check.side.open-file.wrong-data ${check_defaults} SHIM
    ENV SIM_HOST_SIDE=open-file SHIM_FAULT=flip,route=on-node ${no_kernel_copies}
    COMMAND test_check_verdict no plain/on-node=broken plain/self=works)
  runup_add_job(NAME check.side.cray-gtl-of-nvidia ${check_defaults} SHIM PRELOAD runup_sim_gtl_cuda
    ENV SHIM_VERSION=cray MPICH_GPU_SUPPORT_ENABLED=1 EXPECT NVIDIA -lmpi_gtl_${gtl}
    COMMAND test_check_verdict ${not_tried})
endif()

runup_add_job(NAME check.side.forced ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=closed-file SHIM_CLAIM=no RUNUP_DEVICE_MPI=require
  COMMAND test_check_verdict ${tried})
runup_add_job(NAME check.side.most-cautious-rank-decides ${check_defaults} SHIM
  ENV SIM_HOST_SIDE=host-memory SIM_HOST_SIDE_RANK1=closed-file SHIM_CLAIM=none
  COMMAND test_check_verdict ${not_tried} verdict=untested)
