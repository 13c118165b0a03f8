# Contexts, compute modes, MIG and MPS.

runup_add_job(NAME placement.mpi-opens-own-context RANKS 4 SIM SHIM
  ENV RUNUP_DEVICE_MPI=off SHIM_INIT=context COMMAND test_start --devices 0,1,2,3 --early)
runup_add_job(NAME placement.mpi-opens-every-context RANKS 4 SIM SHIM
  ENV RUNUP_DEVICE_MPI=off SHIM_INIT=context-everywhere
  EXPECT "warning .stray-context.[^0-9]+1,2,3[^0-9]+0[^0-9]"
  COMMAND test_start --devices 0,1,2,3 --finding stray-context)

set(exclusive SIM_COMPUTE_MODE=3)
runup_add_job(NAME placement.exclusive RANKS 2 SIM ENV ${two_domains} ${exclusive}
  EXPECT "gpus=0:1 .*findings=\n" COMMAND ${pinned} 0-1:0-1 ${placed})
runup_add_job(NAME placement.exclusive-clash RANKS 2 SIM
  ENV RUNUP_DEVICE_MPI=off ${exclusive} RUNUP_DEVICE_MAP=0
  EXPECT "error .device-unavailable.[^\n]*${exclusive_mode}[^0-9]+0-1" "Try:[^\n]*MPS" REJECT nvidia-smi
  COMMAND test_start --status device --finding device-unavailable)
runup_add_job(NAME placement.exclusive-held RANKS 2 SIM
  ENV RUNUP_DEVICE_MPI=off ${exclusive} SIM_HELD=1
  EXPECT "error .device-unavailable.[^0-9]+1[^0-9]" "Try:[^\n]*nvidia-smi[^\n]*CUDA_VISIBLE_DEVICES"
  COMMAND test_start --status device --finding device-unavailable)
runup_add_job(NAME placement.prohibited-passed-over RANKS 3 SIM
  ENV RUNUP_DEVICE_MPI=off SIM_COMPUTE_MODE=0,2,0 EXPECT "note .device-passed-over.[^\n]*${compute_mode_forbids}" "DEVICES=0,2,3"
  COMMAND test_start --devices 0,2,3 --finding device-passed-over)
runup_add_job(NAME placement.all-prohibited RANKS 1 SIM ENV RUNUP_DEVICE_MPI=off SIM_COMPUTE_MODE=2
  EXPECT "error .device-unavailable.[^\n]*${compute_mode_forbids}" REJECT nvidia-smi MPS
  COMMAND test_start --status device --finding device-unavailable)

set(slices SIM_DEVICES=1 SIM_MIG=4)
runup_add_job(NAME placement.mig-slice-each RANKS 4 SIM
  ENV RUNUP_DEVICE_MPI=off ${slices} CUDA_VISIBLE_DEVICES=MIG-52000%r00
  COMMAND test_start --devices 0,0,0,0)
runup_add_job(NAME placement.mig-whole-list RANKS 4 SIM
  ENV RUNUP_DEVICE_MPI=off ${slices}
    CUDA_VISIBLE_DEVICES=MIG-52000000,MIG-52000100,MIG-52000200,MIG-52000300
  EXPECT "Try:[^\n]*MIG" COMMAND test_start --finding device-shared)

runup_add_job(NAME placement.mps-unreachable RANKS 2 SIM ENV RUNUP_DEVICE_MPI=off SIM_START_ERROR=805
  EXPECT CUDA_MPS_PIPE_DIRECTORY REJECT "${none_is_visible}" "${ask_the_scheduler}"
  COMMAND test_start --status device --finding no-device)
set(one_each "")
foreach(rank RANGE 7)
  math(EXPR device "${rank} / 2")
  list(APPEND one_each ${rank}:CUDA_VISIBLE_DEVICES=${device})
endforeach()
runup_add_job(NAME placement.mps-sharing RANKS 8 SIM ENV RUNUP_SHARING=allow RANK_ENV ${one_each}
  EXPECT "gpus=0:0:1:1:2:2:3:3 .*sharers=(2:){7}2 .*findings=\n" COMMAND test_placed)
