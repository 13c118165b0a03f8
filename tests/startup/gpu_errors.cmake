# A GPU that cannot be used. The error is held until it can be sent to every rank.

# The vendor's real runtime, told to see nothing.
runup_add_job(NAME startup.gpu.real-runtime RANKS ${up_to_two}
  ENV CUDA_VISIBLE_DEVICES=-1 COMMAND test_start --status device --finding no-device)

if(RUNUP_DEVICE STREQUAL "hip")
  runup_add_job(NAME startup.gpu.dead-hip-returns-at-once SIM ENV SIM_START_ERROR=3
    EXPECT "hipInit: error 3" COMMAND test_start --status device --finding no-device --level "")
endif()
if(NOT RUNUP_TEST_FULL AND NOT RUNUP_DEVICE STREQUAL "hip")
  return()
endif()

runup_add_job(NAME startup.gpu.no-device RANKS 4 SIM RANK_ENV 2:SIM_DEVICES=0
  EXPECT "error .no-device.[^\n]*${none_is_visible}" "Try:[^\n]*${ask_the_scheduler}" "Where: rank 2 on"
  COMMAND test_start --status device --finding no-device)
runup_add_job(NAME startup.gpu.all-hidden RANKS 4 SIM RANK_ENV 2:CUDA_VISIBLE_DEVICES=-1
  EXPECT "Try:[^\n]*CUDA_VISIBLE_DEVICES=\"-1\"" "Where: rank 2 on"
  COMMAND test_start --status device --finding no-device)
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME startup.gpu.no-driver RANKS 4 SIM RANK_ENV 2:SIM_DRIVER_VERSION=0
    EXPECT "error .no-device.[^\n]*${driver_is_missing}" "Where: rank 2 on"
    COMMAND test_start --status device --finding no-device)
  runup_add_job(NAME startup.gpu.stub-driver RANKS 4 SIM RANK_ENV 2:SIM_START_ERROR=34
    EXPECT "error .no-device.[^\n]*${driver_is_a_stub}" "Where: rank 2 on" COMMAND test_start --status device --finding no-device)
  runup_add_job(NAME startup.gpu.old-driver RANKS 4 SIM RANK_ENV 2:SIM_DRIVER_VERSION=10020
    EXPECT "error .no-device.[^\n]* 10\\.2" "Where: rank 2 on"
    COMMAND test_start --status device --finding no-device)
endif()

runup_add_job(NAME startup.gpu.optional RANKS 4 SIM ENV RUNUP_GPU=optional RANK_ENV 2:SIM_DEVICES=0
  EXPECT "warning \\[no-device\\]"
  COMMAND test_start --devices -1,-1,-1,-1 --verdict untested --finding no-device)
runup_add_job(NAME startup.gpu.optional-and-bind-fails RANKS 2 SIM ENV RUNUP_GPU=optional
  RANK_ENV 1:SIM_FAIL=SetDevice:999 COMMAND test_start --devices -1,-1 --finding device-unavailable)
runup_add_job(NAME startup.gpu.off RANKS 2 SIM ENV RUNUP_GPU=off SIM_LOG=1 REJECT "[[:graph:]]"
  COMMAND test_start --devices -1,-1)
