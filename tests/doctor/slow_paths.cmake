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
