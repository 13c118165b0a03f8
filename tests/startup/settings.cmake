# Settings across ranks, and what MPI claims against what it does.

runup_add_job(NAME startup.settings.bad-on-one-rank RANKS 3 SIM RANK_ENV 1:RUNUP_SHARING=maybe
  EXPECT "error .bad-setting.[^\n]*RUNUP_SHARING[^\n]*\"maybe\"" "Where: rank 1 on" "warn, allow, refuse"
  COMMAND test_start --status setting --finding bad-setting)
runup_add_job(NAME startup.settings.misspelt RANKS 2 SIM SHIM ENV RUNUP_DEVICEMPI=off
  EXPECT "warning .unknown-setting.[^\n]*RUNUP_DEVICE_MPI[^_A-Z]"
  COMMAND test_start --verdict works --finding unknown-setting)
runup_add_job(NAME startup.settings.rank-0-skips-check RANKS 3 SIM SHIM
  RANK_ENV 0:RUNUP_DEVICE_MPI=off 2:RUNUP_REPORT=ranks
  COMMAND test_start --verdict untested --finding settings-differ)
runup_add_job(NAME startup.settings.others-would-skip-check RANKS 3 SIM SHIM
  RANK_ENV 0:RUNUP_CHECK_OPS=collectives 0:RUNUP_TRACE=on 0:RUNUP_REPORT=ranks 1:RUNUP_DEVICE_MPI=off
  EXPECT "rank 2 on"
  COMMAND test_start --verdict works --finding settings-differ --ignore device-idle)
runup_add_job(NAME startup.settings.gpu-differs RANKS 3 SIM RANK_ENV 1:RUNUP_GPU=optional
  ENV RUNUP_DEVICE_MPI=off COMMAND test_start --devices 0,1,2)
runup_add_job(NAME startup.settings.report-off RANKS 2 SIM ENV RUNUP_REPORT=off REJECT "[[:graph:]]"
  COMMAND test_start --ignore device-mpi-broken --ignore device-mpi-untested)

if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME startup.claim.yes-works RANKS 2 SIM SHIM ENV SHIM_CLAIM=yes
    COMMAND test_start --claim yes --verdict works)
  runup_add_job(NAME startup.claim.yes-fails RANKS 2 SIM SHIM ENV SHIM_CLAIM=yes SHIM_FAULT=host-copy
    EXPECT "warning .device-mpi-broken.[^\n]*claims"
    COMMAND test_start --claim yes --verdict broken --finding device-mpi-broken)
  runup_add_job(NAME startup.claim.no-works RANKS 2 SIM SHIM ENV SHIM_CLAIM=no
    COMMAND test_start --claim no --verdict works --finding device-mpi-unclaimed)
  runup_add_job(NAME startup.claim.no-fails RANKS 2 SIM SHIM ENV SHIM_CLAIM=no SHIM_FAULT=host-copy
    COMMAND test_start --claim no --verdict broken --finding device-mpi-broken)
  runup_add_job(NAME startup.claim.no-query RANKS 2 SIM SHIM ENV SHIM_CLAIM=none
    COMMAND test_start --claim none --verdict works)
  runup_add_job(NAME startup.claim.spectrum RANKS 2 SIM SHIM ENV SHIM_VERSION=spectrum SHIM_CLAIM=none
    COMMAND test_start --library "IBM Spectrum MPI" --claim none --verdict works)
endif()

runup_add_job(NAME startup.settings.requirement-switched-off RANKS 2 SIM ENV RUNUP_DEVICE_MPI=off
  COMMAND test_lifecycle requirement-switched-off)
runup_add_job(NAME startup.crash-gives-programs-remedy SIM SHIM ENV SHIM_FAULT=segfault FAILS
  EXPECT "error .device-mpi-crash.*Try:[^\n]*Rebuild" COMMAND test_lifecycle requirement-switched-off)
runup_add_job(NAME startup.hang-in-last-release RANKS 2 SIM SHIM ENV RUNUP_TIMEOUT=0.5
  RANK_ENV 1:SIM_FAIL=Free:hang FAILS EXPECT "device-mpi-hang" COMMAND test_start)

add_library(mpi_gtl_ze SHARED ../sim/shim/gtl.c)
runup_add_job(NAME startup.cray-gtl-of-a-third-vendor SIM SHIM PRELOAD mpi_gtl_ze
  ENV SHIM_VERSION=cray MPICH_GPU_SUPPORT_ENABLED=1 RUNUP_GPU=off COMMAND test_start)
