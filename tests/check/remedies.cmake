# Each failure gets the remedy of its own MPI and launcher, and no other.
set(isolated ENV CUDA_VISIBLE_DEVICES=%r)
set(per_task ${isolated} SLURM_GPUS_PER_TASK=1)
set(slurm_advice "per-task GPU isolation.*--gres-flags=allow-task-sharing")
set(cray SHIM PRELOAD runup_sim_gtl_${gtl}
  ENV SHIM_VERSION=cray SHIM_FAULT2=host-copy,unless=MPICH_GPU_SUPPORT_ENABLED)

runup_add_job(NAME check.isolation.abort ${check_defaults} SHIM
  FAILS ${per_task} SHIM_FAULT=abort,route=on-node EXPECT "device-mpi-crash.*on-node.*${slurm_advice}"
  COMMAND test_check_verdict)
runup_add_job(NAME check.isolation.exit ${check_defaults} SHIM
  FAILS ${per_task} SHIM_FAULT=exit,route=on-node,rank=1
  EXPECT "device-mpi-crash.*on-node.*${slurm_advice}" COMMAND test_check_verdict)
if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  runup_add_job(NAME check.isolation.mpi-abort RANKS 2 SIM SHIM FAILS STDOUT_TO_FILE
    ${per_task} SHIM_FAULT=mpi-abort,route=on-node
    EXPECT "trying device buffers, on-node, 8 B. If MPI aborts.*${slurm_advice}" COMMAND runup_cli doctor)
endif()
runup_add_job(NAME check.isolation.invalid-count ${check_defaults} ${cray}
  RANKS 4 ${per_task} MPICH_GPU_SUPPORT_ENABLED=1 SHIM_FAULT=wait-error,route=on-node,min=8192
  EXPECT "12 KiB.*${slurm_advice}.*MPICH_GPU_IPC_ENABLED=0" REJECT "Set MPICH_GPU_SUPPORT"
  COMMAND test_check_verdict no plain/self=works plain/on-node=broken)
runup_add_job(NAME check.isolation.hang ${check_defaults} ${cray} RANKS 4
  FAILS ${per_task} MPICH_GPU_SUPPORT_ENABLED=1 ${hang_limit} SHIM_FAULT=hang,route=on-node,min=8192
  EXPECT "device-mpi-hang.*on-node, 12 KiB.*${slurm_advice}" COMMAND test_check_verdict)
runup_add_job(NAME check.isolation.harmless ${check_defaults} SHIM RANKS 4 ${per_task}
  COMMAND test_check_verdict yes quiet lacks=peers)
runup_add_job(NAME check.isolation.of-one-rank ${check_defaults} SHIM ENV CUDA_VISIBLE_DEVICES=0,1
  RANK_ENV 1:CUDA_VISIBLE_DEVICES=1 ENV SHIM_FAULT=flip,route=on-node
  EXPECT "cannot see each other's GPUs" REJECT Slurm COMMAND test_check_verdict no)
runup_add_job(NAME check.isolation.absent ${check_defaults} SHIM
  ENV SLURM_GPUS_PER_TASK=1 SHIM_FAULT=flip,route=on-node REJECT "isolation"
  COMMAND test_check_verdict no has=peers)

runup_add_job(NAME check.cray.on ${check_defaults} ${cray} MPICH_GPU_SUPPORT_ENABLED=1
  COMMAND test_check_verdict yes quiet)
runup_add_job(NAME check.cray.unset ${check_defaults} ${cray} EXPECT "Set MPICH_GPU_SUPPORT_ENABLED=1"
  REJECT "transport library" COMMAND test_check_verdict no)
runup_add_job(NAME check.cray.zero ${check_defaults} ${cray} MPICH_GPU_SUPPORT_ENABLED=0
  EXPECT "MPICH_GPU_SUPPORT_ENABLED is 0" COMMAND test_check_verdict no)
runup_add_job(NAME check.cray.misspelt ${check_defaults} ${cray} MPICH_GPU_SUPPORT=1
  EXPECT "Set MPICH_GPU_SUPPORT_ENABLED=1.*MPICH_GPU_SUPPORT is not" COMMAND test_check_verdict no)
runup_add_job(NAME check.cray.no-gtl RANKS 2 SIM SHIM
  ENV SHIM_VERSION=cray MPICH_GPU_SUPPORT_ENABLED=1 EXPECT "-lmpi_gtl_${gtl}" REJECT "shim:"
  COMMAND test_start --status mpi --finding gtl-missing)
runup_add_job(NAME check.cray.switch-under-another-mpi ${check_defaults} SHIM
  ENV MPICH_GPU_SUPPORT_ENABLED=1 COMMAND test_check_verdict yes quiet)
