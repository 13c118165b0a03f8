# When the ranks of a node wait for each other before MPI, and when they do not.
if(NOT TARGET test_placed OR NOT RUNUP_BUILD_TOOLS OR NOT TARGET test_print_devices OR RUNUP_SANITIZE)
  return()
endif()

# An hour's deadline turns any wait for it into a failure.
set(no_wait SIM TIMEOUT 30 ENV RUNUP_TIMEOUT=21600 RUNUP_DEVICE_MPI=off RANK=%r ${two_domains})
set(placed $<TARGET_FILE:test_placed>)
set(exec $<TARGET_FILE:runup_cli> exec -- $<TARGET_FILE:test_print_devices>)

# ---- Containers. What names the node depends on the launcher. ----

runup_add_job(NAME meeting.own-host-names RANKS 2 ${no_wait} REJECT "runup:"
  EXPECT "rank 0 sees 2[.]" "rank 1 sees [01][.]" COMMAND ${pinned} 1:0 ${apart} uts ${exec})
runup_add_job(NAME meeting.own-networks RANKS 2 ${no_wait}
  EXPECT "rank 0 sees 0[.]" "rank 1 sees 1[.]" "note .meeting-failed.*namespace.*RUNUP_MEETING=off"
  COMMAND ${pinned} 1:0 ${apart} net ${exec})
runup_add_job(NAME meeting.own-networks.nothing-to-plan RANKS 2 ${no_wait} REJECT "runup:"
  EXPECT "rank 0 sees 0[.]" "rank 1 sees 1[.]" COMMAND ${apart} net ${exec})
if(NOT RUNUP_TEST_FULL)
  return()
endif()

# ---- Late ranks ----

runup_add_job(NAME meeting.late-rank-is-planned RANKS 2 ${no_wait}
  EXPECT "gpus=2:1 .*planning=meeting:meeting .*findings=\n" COMMAND ${late} 1 2 ${pinned} 1:0 ${placed})
runup_add_job(NAME meeting.late-rank-with-nothing-to-plan RANKS 2 ${no_wait}
  EXPECT "gpus=0:1 .*planning=none:meeting .*findings=\n" COMMAND ${late} 1 2 ${placed})
# The first rank gives up after 1 s, and the late one would wait an hour.
set(too_late RANKS 2 ${no_wait} RANK_ENV 0:RUNUP_TIMEOUT=1)
runup_add_job(NAME meeting.too-late ${too_late} EXPECT "gpus=0:[23] .*findings=settings-differ,meeting-failed\n"
  COMMAND ${late} 1 2 ${pinned} 0:1 ${placed})
runup_add_job(NAME meeting.too-late.for-cores ${too_late} ENV RUNUP_CPU_BIND=near-device
  EXPECT "gpus=0:1 cpus=(0:1|1:0) " COMMAND ${late} 1 2 ${pinned} 0-1:0-1 ${placed})
runup_add_job(NAME meeting.too-late.under-exec ${too_late} EXPECT "hosts=.* gpus=0:[23] "
  COMMAND ${late} 1 2 ${pinned} 0:1 $<TARGET_FILE:runup_cli> exec -- ${placed})
runup_add_job(NAME meeting.early-rank-without-gpu RANKS 2 ${no_wait} RANK_ENV 0:RUNUP_GPU=off
  EXPECT "gpus=-:[23] .*planning=none:meeting " COMMAND ${late} 1 1 ${pinned} 0:1 ${placed})

set(own_masks RANKS 4 ${no_wait} ENV SIM_DEVICES=8 RANK_ENV 0:CUDA_VISIBLE_DEVICES=0,1 1:CUDA_VISIBLE_DEVICES=2,3
  2:CUDA_VISIBLE_DEVICES=4,5 3:CUDA_VISIBLE_DEVICES=6,7)
runup_add_job(NAME meeting.late-rank-with-its-own-mask ${own_masks} REJECT "runup:" EXPECT "rank 3 sees [67][.]"
  COMMAND ${late} 3 1 ${exec})
runup_add_job(NAME meeting.late-sharer-is-refused RANKS 2 ${no_wait} ENV CUDA_VISIBLE_DEVICES=0 RUNUP_SHARING=refuse
  FAILS EXPECT "error .device-shared" REJECT "rank [01] sees" COMMAND ${late} 1 1 ${exec})

# ---- Tasks that run by themselves. The launcher's second rank does nothing. ----

set(farm RANKS 2 ${no_wait} UNSET "OMPI_COMM_WORLD_*" "MPI_LOCAL*" PMIX_RANK PMI_RANK
  ENV SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 SLURM_GTIDS=0,1,2,3 SLURM_PROCID=3 SLURM_LOCALID=3)
set(one_task sh -c [[test "$RANK" != 0 || exec "$@"]] sh)
runup_add_job(NAME meeting.task-farm ${farm} REJECT "runup:" EXPECT "sees 3[.]" COMMAND ${one_task} ${exec})
runup_add_job(NAME meeting.task-farm.more-tasks-than-gpus ${farm} ENV SIM_DEVICES=2 REJECT "runup:"
  EXPECT "sees 1[.]" COMMAND ${one_task} ${exec})
runup_add_job(NAME meeting.task-farm.pinned ${farm} ENV RUNUP_TIMEOUT=1
  EXPECT "note .meeting-failed.[^\n]* 1 s.*Where: rank 3 on.*RUNUP_MEETING=off" "sees 3[.]"
  COMMAND ${one_task} taskset -c 0 ${exec})
runup_add_job(NAME meeting.task-farm.any-long-wait-is-told ${farm} ENV RUNUP_TIMEOUT=2 RUNUP_SHARING=refuse
  EXPECT "note .meeting-failed.[^\n]* 2 s.*RUNUP_MEETING=off" "sees 3[.]" COMMAND ${one_task} ${exec})
foreach(setting RUNUP_MEETING=off RUNUP_LOCAL_RANK_VAR=SLURM_LOCALID)
  runup_add_job(NAME meeting.shell.${setting} ${farm}
    ENV SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_PTY_PORT=1 SIM_DEVICES=2
    ${setting} REJECT "runup:" EXPECT "sees 0[.]" COMMAND ${one_task} ${exec})
endforeach()
runup_add_job(NAME meeting.switched-off ${farm} ENV RUNUP_MEETING=off REJECT "runup:" EXPECT "sees 3[.]"
  COMMAND ${one_task} taskset -c 0 ${exec})

runup_add_job(NAME meeting.cray-pmi-under-srun RANKS 2 ${no_wait} UNSET "OMPI_COMM_WORLD_LOCAL_*" "MPI_LOCAL*"
  ENV SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_GTIDS=0,1 SLURM_PROCID=%r SLURM_LOCALID=%r
    PMI_LOCAL_RANK=%r PMI_LOCAL_SIZE=2
  EXPECT "gpus=2:1 .*planning=meeting:meeting .*findings=\n" COMMAND ${pinned} 1:0 ${placed})
runup_add_job(NAME meeting.sharing-without-it-is-explained RANKS 2 ${no_wait} ENV RUNUP_MEETING=off
  RANK_ENV 0:CUDA_VISIBLE_DEVICES=1,0 EXPECT "warning .device-shared.[^\n]*MPI_Init" COMMAND ${placed})
