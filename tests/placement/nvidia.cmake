# Contexts, compute modes, MIG and MPS.

finds(mpi-opens-own-context 4 SHIM ENV SHIM_INIT=context FLAGS --devices 0,1,2,3 --early)
finds(mpi-opens-every-context 4 SHIM ENV SHIM_INIT=context-everywhere
  EXPECT "MPI_Init made a context on devices 1,2,3, but the rank's is device 0"
  FLAGS --devices 0,1,2,3 --finding stray-context)

set(exclusive ENV SIM_COMPUTE_MODE=3)
place(exclusive 0-1:0-1 ${exclusive} EXPECT "gpus=0:1 .*findings=\n")
finds(exclusive-clash 2 ${exclusive} RUNUP_DEVICE_MAP=0
  EXPECT "exclusive-process mode, and ranks 0-1 of this job all want it" REJECT outside
  FLAGS --status device --finding device-unavailable)
finds(exclusive-held 2 ${exclusive} SIM_HELD=1
  EXPECT "Device 1 .* held by a process outside this job"
  FLAGS --status device --finding device-unavailable)
finds(prohibited-passed-over 3 ENV SIM_COMPUTE_MODE=0,2,0 EXPECT "prohibited mode" "DEVICES=0,2,3"
  FLAGS --devices 0,2,3 --finding device-passed-over)
finds(all-prohibited 1 ENV SIM_COMPUTE_MODE=2 EXPECT "prohibited mode, and admits no process"
  FLAGS --status device --finding device-unavailable)

set(slices ENV SIM_DEVICES=1 SIM_MIG=4)
finds(mig-slice-each 4 ${slices} CUDA_VISIBLE_DEVICES=MIG-52000%r00 FLAGS --devices 0,0,0,0)
finds(mig-whole-list 4 ${slices}
  CUDA_VISIBLE_DEVICES=MIG-52000000,MIG-52000100,MIG-52000200,MIG-52000300
  EXPECT "one slice for each rank" FLAGS --finding device-shared)

finds(mps-unreachable 2 ENV SIM_START_ERROR=805 EXPECT CUDA_MPS_PIPE_DIRECTORY
  REJECT "no device is visible" FLAGS --status device --finding no-device)
set(one_each "")
foreach(rank RANGE 7)
  math(EXPR device "${rank} / 2")
  list(APPEND one_each ${rank}:CUDA_VISIBLE_DEVICES=${device})
endforeach()
runup_add_job(NAME placement.mps-sharing RANKS 8 SIM ENV RUNUP_SHARING=allow RANK_ENV ${one_each}
  EXPECT "gpus=0:0:1:1:2:2:3:3 .*sharers=(2:){7}2 .*findings=\n" COMMAND test_placed)
