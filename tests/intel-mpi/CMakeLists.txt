# Intel MPI has MPICH's binary interface, so it runs this build's programs under MPICH's file name.
if(NOT RUNUP_TEST_INTEL_MPI)
  return()
elseif(NOT EXISTS "${RUNUP_TEST_INTEL_MPI_ROOT}/lib/libmpi.so.12")
  runup_add_skip(intel-mpi
    "this needs Intel MPI (set RUNUP_TEST_INTEL_MPI_ROOT, or put micromamba on the path for quickstart.sh)")
  return()
endif()

file(CREATE_LINK "${RUNUP_TEST_INTEL_MPI_ROOT}/lib/libmpi.so.12"
  "${CMAKE_CURRENT_BINARY_DIR}/libmpich.so.12" SYMBOLIC)
set(RUNUP_TEST_MPI intel)
set(RUNUP_TEST_LAUNCHER "${RUNUP_TEST_INTEL_MPI_ROOT}/bin/mpiexec.hydra")

set(intel_environment I_MPI_FABRICS=shm
  "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}:$<TARGET_FILE_DIR:runup_sim>")

runup_add_job(NAME intel-mpi.offload-off RANKS 4 SIM ENV ${intel_environment}
  EXPECT I_MPI_OFFLOAD=1
  COMMAND test_start --library "Intel MPI" --devices 0,1,2,3 --early --source MPI_LOCALRANKID --verdict
    broken --finding device-mpi-broken)
runup_add_job(NAME intel-mpi.halo RANKS 3 SIM ENV ${intel_environment}
  EXPECT "checksum df14f67a with host" COMMAND $<TARGET_FILE:halo>)
# Its MPI_Init makes a context on every device, and leaves device 0 current. IPC is not simulated.
runup_add_job(NAME intel-mpi.offload-on RANKS 4 SIM
  ENV ${intel_environment} I_MPI_OFFLOAD=1 I_MPI_OFFLOAD_MODE=cuda I_MPI_OFFLOAD_IPC=0
    SIM_CREATE_CONTEXTS=1
  COMMAND test_start --devices 0,1,2,3 --early --verdict works --finding stray-context)
