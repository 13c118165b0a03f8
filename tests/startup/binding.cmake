# Which rank gets which device, and the audit.

set(no_check RUNUP_DEVICE_MPI=off)

runup_add_job(NAME startup.bind.healthy-job-is-silent RANKS 4 SIM SHIM REJECT "[[:graph:]]"
  COMMAND test_start --devices 0,1,2,3 --binding local-rank --early --verdict works)

foreach(variable OMPI_COMM_WORLD_LOCAL_RANK MV2_COMM_WORLD_LOCAL_RANK MVP_COMM_WORLD_LOCAL_RANK
    MPI_LOCALRANKID JSM_NAMESPACE_LOCAL_RANK FLUX_TASK_LOCAL_ID PALS_LOCAL_RANKID PMI_LOCAL_RANK)
  runup_add_job(NAME startup.bind.${variable} RANKS 4 SIM UNSET ${launcher_variables}
    ENV ${no_check} ${variable}=%r RUNUP_REPORT=summary EXPECT "Binding [^\n]* ${variable}"
    COMMAND test_start --devices 0,1,2,3 --source ${variable} --early)
endforeach()
runup_add_job(NAME startup.bind.srun RANKS 4 SIM UNSET ${launcher_variables}
  ENV ${no_check} SLURM_LOCALID=%r SLURM_STEP_NUM_TASKS=4
  COMMAND test_start --devices 0,1,2,3 --source SLURM_LOCALID --early)
runup_add_job(NAME startup.bind.torchrun RANKS 4 SIM ENV ${no_check} TORCHELASTIC_RUN_ID=x LOCAL_RANK=%r
  COMMAND test_start --devices 0,1,2,3 --source LOCAL_RANK --early)
runup_add_job(NAME startup.bind.users-variable RANKS 4 SIM UNSET ${launcher_variables}
  ENV ${no_check} RUNUP_LOCAL_RANK_VAR=SEAT SEAT=%r
  COMMAND test_start --devices 0,1,2,3 --source SEAT --early)
runup_add_job(NAME startup.bind.stale-batch-variable RANKS 4 SIM UNSET ${launcher_variables}
  ENV ${no_check} SLURM_LOCALID=0 SLURM_PROCID=0 SLURM_NTASKS=4
  COMMAND test_start --devices 0,1,2,3 --source MPI --late --finding bound-late)
runup_add_job(NAME startup.bind.garbled-variable RANKS 4 SIM UNSET ${launcher_variables}
  ENV ${no_check} PALS_LOCAL_RANKID=%r RANK_ENV 2:PALS_LOCAL_RANKID=two
  EXPECT "warning .launcher-garbled.[^\n]*PALS_LOCAL_RANKID[^\n]*\"two\""
  COMMAND test_start --devices 0,1,2,3 --finding launcher-garbled --finding bound-late)
runup_add_job(NAME startup.bind.twelve-ranks RANKS 12 SIM ENV ${no_check} SIM_DEVICES=12
  COMMAND test_start --devices 0,1,2,3,4,5,6,7,8,9,10,11 --early)

runup_add_job(NAME startup.bind.groups-of-one RANKS 4 SIM SHIM UNSET ${launcher_variables}
  ENV SHIM_SPLIT=alone EXPECT "node-split" REJECT "node-split.*node-split"
  COMMAND test_start --devices 0,1,2,3 --nodes 0,0,0,0 --finding node-split --finding bound-late)
runup_add_job(NAME startup.bind.cyclic-nodes NODES A:2,B:2 CYCLIC SIM SHIM
  ENV SIM_DEVICES=2 SIM_UUID_BY_HOST=0
  COMMAND test_start --devices 0,0,1,1 --local-ranks 0,0,1,1 --nodes 0,1,0,1 --verdict works)
runup_add_job(NAME startup.bind.uneven-nodes NODES A:3,B:1 SIM SHIM
  ENV SIM_DEVICES_ON_A=3 SIM_DEVICES_ON_B=1 COMMAND test_start --devices 0,1,2,0 --verdict works)

runup_add_job(NAME startup.bind.map RANKS 4 SIM ENV ${no_check} "RUNUP_DEVICE_MAP= 3, 2,1 ,0\r"
  COMMAND test_start --devices 3,2,1,0 --binding map --early)
runup_add_job(NAME startup.bind.map-without-local-rank RANKS 2 SIM UNSET ${launcher_variables}
  ENV ${no_check} RUNUP_DEVICE_MAP=3,1 COMMAND test_start --devices 3,1 --late --finding bound-late)
runup_add_job(NAME startup.bind.map-names-missing-device RANKS 2 SIM ENV RUNUP_DEVICE_MAP=0,7
  EXPECT "error .bad-device-map.[^0-9]+7[^0-9]+RUNUP_DEVICE_MAP" "Where: rank 1 on"
  COMMAND test_start --status placement --finding bad-device-map)
runup_add_job(NAME startup.bind.kokkos-variable RANKS 2 SIM ENV ${no_check} KOKKOS_DEVICE_ID=2
  EXPECT "warning .device-shared.[^\n]*KOKKOS_DEVICE_ID" COMMAND test_start --devices 2,2 --finding device-shared)
runup_add_job(NAME startup.bind.kokkos-flag SIM ENV ${no_check} KOKKOS_DEVICE_ID=2
  COMMAND test_start --devices 3 --binding map --kokkos-device-id=3)
runup_add_job(NAME startup.bind.only-visible-device RANKS 4 SIM UNSET ${launcher_variables}
  ENV ${no_check} CUDA_VISIBLE_DEVICES=%r
  COMMAND test_start --devices 0,0,0,0 --binding only-device --early)

runup_add_job(NAME startup.audit.one-mask-for-all RANKS 2 SIM ENV ${no_check} CUDA_VISIBLE_DEVICES=1
  EXPECT "warning .device-shared.[^\n]*device 0[^\n]*0000:a1:00.0.*CUDA_VISIBLE_DEVICES=\"1\""
  REJECT "device-shared.*device-shared" COMMAND test_start --finding device-shared)
runup_add_job(NAME startup.audit.sharing-allowed RANKS 4 SIM
  ENV ${no_check} SIM_DEVICES=2 RUNUP_SHARING=allow COMMAND test_start --devices 0,1,0,1)
runup_add_job(NAME startup.audit.sharing-refused RANKS 3 SIM ENV SIM_DEVICES=2 RUNUP_SHARING=refuse
  EXPECT "error .device-shared.[^0-9]+0,2" COMMAND test_start --status placement --finding device-shared)
runup_add_job(NAME startup.audit.wrong-local-size RANKS 2 SIM UNSET ${launcher_variables}
  ENV ${no_check} PMI_LOCAL_RANK=%r PMI_LOCAL_SIZE=3 EXPECT "warning .launcher-mismatch.[^0-9]+3[^0-9]+2[^0-9]"
  COMMAND test_start --devices 0,1 --finding launcher-mismatch)

set(step SLURM_STEP_NUM_TASKS=4)
runup_add_job(NAME startup.audit.separate-worlds NO_LAUNCHER SIM ENV ${no_check} ${step} SLURM_PROCID=0
  EXPECT "warning .separate-worlds.[^0-9]+4[^0-9]" "Try:[^\n]*srun --mpi="
  COMMAND test_start --finding separate-worlds)
runup_add_job(NAME startup.audit.separate-worlds-print-once NO_LAUNCHER SIM
  ENV ${no_check} ${step} SLURM_PROCID=3 REJECT "runup" COMMAND test_start --finding separate-worlds)
runup_add_job(NAME startup.audit.allocation-size-alone NO_LAUNCHER SIM ENV ${no_check} SLURM_NTASKS=4
  COMMAND test_start)
