# The order of GPU and MPI, at both ends of a job. The shim makes each wrong order fail.

runup_add_job(NAME startup.order.context-before-mpi RANKS 2 SIM SHIM
  ENV SIM_DEVICES=2 SHIM_FAULT=post-error,when=other-device SHIM_FAULT2=host-copy,when=early
      SHIM_FINALIZE=needs-context
  COMMAND test_order gpu-first 0 1)
runup_add_job(NAME startup.order.mpi-first RANKS 2 SIM SHIM
  ENV RUNUP_ORDER=mpi-first SIM_ABORT_BEFORE_MPI=1 COMMAND test_order mpi-first 0 1)

runup_add_job(NAME startup.order.mpi-leaves-device-0 RANKS 3 SIM SHIM ENV SHIM_INIT=leave-on-device-0
  COMMAND test_start --devices 0,1,2 --verdict works --ignore stray-context)
runup_add_job(NAME startup.order.mpi-leaves-device-0.unchecked RANKS 3 SIM SHIM
  ENV SHIM_INIT=leave-on-device-0 RUNUP_DEVICE_MPI=off
  COMMAND test_start --devices 0,1,2 --ignore stray-context)

if(RUNUP_DEVICE STREQUAL "hip")
  runup_add_job(NAME startup.order.hip-before-mpi RANKS 8 SIM SHIM
    ENV SIM_DEVICES=8 SHIM_INIT=needs-gpu COMMAND test_order gpu-first 0 1 2 3 4 5 6 7)
  runup_add_job(NAME startup.order.hip-finds-devices-first RANKS 2 SIM SHIM
    ENV SIM_DEVICES=2 SIM_NO_DEVICE_AFTER_MPI=1 COMMAND test_order gpu-first 0 1)
else()
  runup_add_job(NAME startup.order.cuda-11-context RANKS 2 SIM SHIM ENV SIM_RUNTIME_VERSION=11080
    COMMAND test_order gpu-first 0 1)
endif()

if(RUNUP_TEST_FULL)
  runup_add_job(NAME startup.order.no-context-before-choice RANKS 4 SIM SHIM
    UNSET ${launcher_variables} EXPECT "bound-late" COMMAND test_order late 0 1 2 3)
  runup_add_job(NAME startup.order.never-rebinds RANKS 2 SIM SHIM UNSET ${launcher_variables}
    ENV SIM_DEVICES=2 OMPI_COMM_WORLD_LOCAL_RANK=0 SHIM_FAULT=nothing,when=switched
    EXPECT "warning .device-shared.[^0-9]+0-1[^\n]*device 0[^\n]*OMPI_COMM_WORLD_LOCAL_RANK"
           "launcher-mismatch"
    COMMAND test_order gpu-first 0 0)
  runup_add_job(NAME startup.order.ranks-differ RANKS 3 SIM SHIM RANK_ENV 1:RUNUP_ORDER=mpi-first
    COMMAND test_start --devices 0,1,2 --verdict works --ignore bound-late)

  runup_add_job(NAME startup.threads.default RANKS 2 SIM SHIM ENV SHIM_FAULT=zeros,when=multiple
    COMMAND test_start --level funneled --verdict works)
  runup_add_job(NAME startup.threads.checked-at-that-level RANKS 2 SIM SHIM
    ENV SHIM_FAULT=zeros,when=multiple RUNUP_THREAD_LEVEL=multiple EXPECT "MPI_THREAD_MULTIPLE"
    COMMAND test_start --level multiple --verdict broken --finding device-mpi-broken)
  runup_add_job(NAME startup.threads.wanted-only RANKS 2 SIM SHIM
    ENV SHIM_THREAD_LEVEL=funneled RUNUP_THREAD_LEVEL=multiple COMMAND test_start --level funneled)
  runup_add_job(NAME startup.threads.required RANKS 2 SIM SHIM ENV SHIM_THREAD_LEVEL=funneled
    EXPECT "error .thread-level.[^\n]*multiple[^\n]*funneled"
    COMMAND test_start --require-multiple --status mpi --finding thread-level)
  runup_add_job(NAME startup.threads.required-beats-variable RANKS 2 SIM SHIM
    ENV RUNUP_THREAD_LEVEL=single COMMAND test_start --require-multiple --level multiple)
endif()
