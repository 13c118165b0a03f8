# Each failure gets the remedy of its own MPI and launcher, and no other.
set(isolated ENV CUDA_VISIBLE_DEVICES=%r)
set(per_task ${isolated} ENV SLURM_GPUS_PER_TASK=1)
set(slurm_advice --gres-flags=allow-task-sharing)
set(crash_on_node "error .device-mpi-crash.[^\n]*${two_ranks}")
set(cray SHIM PRELOAD runup_sim_gtl_${gtl}
  ENV SHIM_VERSION=cray SHIM_FAULT2=host-copy,unless=MPICH_GPU_SUPPORT_ENABLED)

runup_add_job(NAME check.isolation.abort ${check_defaults} SHIM
  FAILS ${per_task} ENV SHIM_FAULT=abort,route=on-node EXPECT "${crash_on_node}.*${slurm_advice}"
  COMMAND test_check_verdict)
runup_add_job(NAME check.isolation.exit ${check_defaults} SHIM
  FAILS ${per_task} ENV SHIM_FAULT=exit,route=on-node,rank=1
  EXPECT "${crash_on_node}.*${slurm_advice}" COMMAND test_check_verdict)
if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  runup_add_job(NAME check.isolation.mpi-abort RANKS 2 SIM SHIM FAILS STDOUT_TO_FILE
    ${per_task} ENV SHIM_FAULT=mpi-abort,route=on-node
    EXPECT_WRAPPED "${device_buffers}, on-node, 8 B.*${slurm_advice}" COMMAND runup_cli doctor)
endif()
runup_add_job(NAME check.isolation.invalid-count ${check_defaults} ${cray}
  RANKS 4 ${per_task} ENV MPICH_GPU_SUPPORT_ENABLED=1 SHIM_FAULT=wait-error,route=on-node,min=8192
  EXPECT "12 KiB.*${slurm_advice}.*MPICH_GPU_IPC_ENABLED=0" REJECT MPICH_GPU_SUPPORT
  COMMAND test_check_verdict no plain/self=works plain/on-node=broken)
runup_add_job(NAME check.isolation.hang ${check_defaults} ${cray} RANKS 4
  FAILS ${per_task} ENV MPICH_GPU_SUPPORT_ENABLED=1 ${hang_limit} SHIM_FAULT=hang,route=on-node,min=8192
  EXPECT "error .device-mpi-hang.[^\n]*12 KiB.*${slurm_advice}" "device-mpi-hang[^\n]*${two_ranks}"
  COMMAND test_check_verdict)
runup_add_job(NAME check.isolation.harmless ${check_defaults} SHIM RANKS 4 ${per_task}
  COMMAND test_check_verdict yes quiet lacks=peers)
runup_add_job(NAME check.isolation.of-one-rank ${check_defaults} SHIM ENV CUDA_VISIBLE_DEVICES=0,1
  RANK_ENV 1:CUDA_VISIBLE_DEVICES=1 ENV SHIM_FAULT=flip,route=on-node
  EXPECT "${isolation}" REJECT Slurm ${slurm_advice} COMMAND test_check_verdict no)
runup_add_job(NAME check.isolation.absent ${check_defaults} SHIM
  ENV SLURM_GPUS_PER_TASK=1 SHIM_FAULT=flip,route=on-node REJECT "${isolation}" ${slurm_advice}
  COMMAND test_check_verdict no has=peers)

runup_add_job(NAME check.cray.on ${check_defaults} ${cray} ENV MPICH_GPU_SUPPORT_ENABLED=1
  COMMAND test_check_verdict yes quiet)
runup_add_job(NAME check.cray.unset ${check_defaults} ${cray} EXPECT MPICH_GPU_SUPPORT_ENABLED=1
  REJECT -lmpi_gtl "MPICH_GPU_SUPPORT[^_]" COMMAND test_check_verdict no)
runup_add_job(NAME check.cray.zero ${check_defaults} ${cray} ENV MPICH_GPU_SUPPORT_ENABLED=0
  EXPECT "MPICH_GPU_SUPPORT_ENABLED[^.\n]*0" COMMAND test_check_verdict no)
runup_add_job(NAME check.cray.misspelt ${check_defaults} ${cray} ENV MPICH_GPU_SUPPORT=1
  EXPECT MPICH_GPU_SUPPORT_ENABLED=1 "MPICH_GPU_SUPPORT[^_]" COMMAND test_check_verdict no)
runup_add_job(NAME check.cray.no-gtl RANKS 2 SIM SHIM
  ENV SHIM_VERSION=cray MPICH_GPU_SUPPORT_ENABLED=1 EXPECT "-lmpi_gtl_${gtl}" REJECT "shim:"
  COMMAND test_start --status mpi --finding gtl-missing)
runup_add_job(NAME check.cray.switch-under-another-mpi ${check_defaults} SHIM
  ENV MPICH_GPU_SUPPORT_ENABLED=1 COMMAND test_check_verdict yes quiet)

if(RUNUP_DEVICE STREQUAL "cuda")
  set(parastation ${check_defaults} SHIM ENV SHIM_VERSION=parastation SHIM_FAULT=host-copy)
  runup_add_job(NAME check.parastation.off ${parastation} ENV SHIM_CLAIM=no
    EXPECT "ParaStation MPI 5.9.2-1.*PSP_CUDA=1" REJECT MPICH COMMAND test_check_verdict no)
  runup_add_job(NAME check.parastation.on ${parastation} REJECT PSP_CUDA COMMAND test_check_verdict no)
endif()
