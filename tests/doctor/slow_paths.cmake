# Jobs that work, but slowly.
set(off "note .peer-copies-off.")
set(switched_off SIM SHIM ENV SHIM_VERSION=intel I_MPI_OFFLOAD_IPC=0)
runup_add_job(NAME doctor.peer-copies.switch NODES A:2,B:1 ${switched_off}
  EXPECT "${off}[^:]*I_MPI_OFFLOAD_IPC[^:]*Where: ranks 0-1 on A,[^:]*Try:" COMMAND ${doctor} --strict)
runup_add_job(NAME doctor.peer-copies.slurm ${pair} ENV SLURM_GPUS_PER_TASK=1 CUDA_VISIBLE_DEVICES=%r
  EXPECT "${off}.*--gpu-bind=none" COMMAND ${doctor})
runup_add_job(NAME doctor.peer-copies.one-gpu RANKS 2 ${switched_off} ENV SIM_DEVICES=1 REJECT "${off}" COMMAND ${doctor})
runup_add_job(NAME doctor.peer-copies.one-gpu-rank RANKS 2 ${switched_off} RANK_ENV 1:RUNUP_GPU=off REJECT "${off}"
  COMMAND ${doctor})
runup_add_job(NAME doctor.peer-copies.broken RANKS 2 ${switched_off} ENV SHIM_FAULT=flip REJECT "${off}" COMMAND ${doctor})
runup_add_job(NAME doctor.peer-copies.programs-are-quiet RANKS 2 ${switched_off} REJECT "${off}"
  COMMAND test_start --verdict works)

# Process 1 is always there, and no process has the other number.
if(RUNUP_DEVICE STREQUAL "cuda")
  set(folders "${CMAKE_CURRENT_BINARY_DIR}/mps")
  foreach(state with_mps mps_in_doubt)
    file(WRITE "${folders}/${state}/control" "")
  endforeach()
  file(WRITE "${folders}/with_mps/nvidia-cuda-mps-control.pid" "1\n")
  file(WRITE "${folders}/mps_in_doubt/nvidia-cuda-mps-control.pid" "2000000000\n")
  foreach(state without_mps with_mps mps_in_doubt)
    runup_add_job(NAME doctor.shared.${state} RANKS 2 SIM
      ENV SIM_DEVICES=1 RUNUP_DEVICE_MPI=off "CUDA_MPS_PIPE_DIRECTORY=${folders}/${state}"
      EXPECT_WRAPPED "warning .device-shared.*MPS.*${${state}}" COMMAND ${doctor})
  endforeach()
else()
  runup_add_job(NAME doctor.shared.no-service ${pair} ENV SIM_DEVICES=1 EXPECT device-shared REJECT MPS COMMAND ${doctor})
endif()

# The shim's delay is a lower bound, so no result depends on the machine's speed.
function(runup_add_speed_comparison name size)
  set(earlier "${CMAKE_CURRENT_BINARY_DIR}/speed-${name}.json")
  file(WRITE "${earlier}" "{\"schema\": 1, \"ranks\": [], \"device_mpi\": {},
    \"size\": ${size}, \"nodes\": 1, \"speeds\": [{\"route\": \"on-node\", \"direct\": {\"latency_seconds\": 1e-5}, \"staged\": null}]}")
  runup_add_job(NAME doctor.speed.${name} ${pair} TIMEOUT 180
    ENV RUNUP_CHECK_OPS=p2p SHIM_FAULT=slow,ms=2,route=on-node,max=8 ${ARGN}
    COMMAND ${doctor} --deep --strict --compare "${earlier}")
endfunction()
runup_add_speed_comparison(collapsed 2 FAILS STATUS 1 EXPECT "warning .speed-collapsed.[^:]*on-node")
runup_add_speed_comparison(other-layout 1 REJECT speed-collapsed)
