# GPUs that are small, busy, of another architecture, or out of reach.
runup_add_test_program(test_unlike_gpus unlike_gpus.c LINK runup runup_sim MPI::MPI_C
  runup_device_headers ${CMAKE_DL_LIBS})
set(plain SIM ENV RUNUP_DEVICE_MPI=off RANK=%r)

# ---- A display card beside two large GPUs ----

set(card ${plain} ENV SIM_DEVICES=3 SIM_MEMORY_MIB=2048,49152,49152)
set(on_large test_start --devices 1,2 --finding device-passed-over)
runup_add_job(NAME placement.small.passed-over RANKS 2 ${card}
  EXPECT "note .device-passed-over.[^0-9]+0[^\n]*memory" "_VISIBLE_DEVICES=1,2\n" COMMAND ${on_large} --early)
runup_add_job(NAME placement.small.without-a-meeting RANKS 2 ${card} ENV RUNUP_MEETING=off COMMAND ${on_large})
runup_add_job(NAME placement.small.without-a-local-size RANKS 2 ${card} ENV RUNUP_LOCAL_RANK_VAR=RANK
  COMMAND ${on_large})
runup_add_job(NAME placement.small.mpi-first RANKS 2 ${card} ENV RUNUP_ORDER=mpi-first COMMAND ${on_large})
runup_add_job(NAME placement.small.within-a-mask RANKS 2 ${card} ENV CUDA_VISIBLE_DEVICES=0,1,2
  COMMAND ${on_large})
runup_add_job(NAME placement.small.beside-a-rank-without-a-gpu RANKS 3 ${card}
  RANK_ENV 0:RUNUP_GPU=off
  COMMAND test_start --devices -1,1,2 --finding device-passed-over --finding host-ranks)
runup_add_job(NAME placement.small.last-needs-no-word RANKS 2 ${card} ENV SIM_MEMORY_MIB=49152,49152,2048
  RUNUP_REPORT=summary COMMAND test_start --devices 0,1)
runup_add_job(NAME placement.small.half-the-size-is-alike RANKS 3 ${card}
  ENV SIM_MEMORY_MIB=40536,81920 COMMAND test_start --devices 0,1,2)
runup_add_job(NAME placement.small.size-beats-distance RANKS 2 SIM
  ENV ${two_domains} SIM_MEMORY_MIB=2048,2048,49152 EXPECT "gpus=(2:3|3:2) "
  COMMAND ${pinned} 0:0 ${placed})
runup_add_job(NAME placement.small.ranks-must-mix RANKS 3 ${card}
  EXPECT "warning .devices-differ.[^0-9]+0[^\n]* 2048 MiB[^0-9]+1[^0-9]+49152 MiB"
  COMMAND test_start --devices 0,1,2 --finding devices-differ)
foreach(meeting on off)
  runup_add_job(NAME placement.small.sharing-anyway.meeting-${meeting} RANKS 4 ${card}
    ENV RUNUP_SHARING=allow RUNUP_MEETING=${meeting} COMMAND test_start --finding device-passed-over)
endforeach()
runup_add_job(NAME placement.small.by-map RANKS 2 ${card} ENV RUNUP_DEVICE_MAP=0,1
  EXPECT "note .devices-differ." COMMAND test_start --devices 0,1 --finding devices-differ)
runup_add_job(NAME placement.small.by-mask RANKS 1 ${card} ENV CUDA_VISIBLE_DEVICES=0
  COMMAND test_start --devices 0)
runup_add_job(NAME placement.small.by-program RANKS 2 ${card} COMMAND test_unlike_gpus chooses-by-rank)
runup_add_job(NAME placement.small.in-use-already RANKS 1 ${card}
  COMMAND test_unlike_gpus stays-on-device-0)

# The larger card is of no use if it cannot run the program.
if(RUNUP_DEVICE STREQUAL "cuda")
  set(old_and_large ${plain} ENV SIM_DEVICES=2 SIM_ARCH=8.6,6.1)
  runup_add_job(NAME placement.small.only-one-that-runs-it ${old_and_large} ENV SIM_MEMORY_MIB=4096,24576
    BUILT_FOR=86 EXPECT "started, with a GPU" REJECT "runup:" COMMAND test_unlike_gpus built-for)
  runup_add_job(NAME placement.small.newer-and-no-display-card ${old_and_large} ENV SIM_MEMORY_MIB=8000,24576
    COMMAND test_start --devices 0)
  runup_add_job(NAME placement.small.newer-but-cannot-run-it ${old_and_large} ENV SIM_MEMORY_MIB=8000,24576
    BUILT_FOR=61-real EXPECT "started, with a GPU" device-passed-over COMMAND test_unlike_gpus built-for)
  runup_add_job(NAME placement.small.newer-display-card ${old_and_large} ENV SIM_MEMORY_MIB=4096,24576
    COMMAND test_start --devices 1 --finding device-passed-over)
endif()

if(RUNUP_BUILD_TOOLS)
  set(exec_devices runup_cli exec -- $<TARGET_FILE:test_print_devices>)
  foreach(meeting on off)
    runup_add_job(NAME placement.small.exec.meeting-${meeting} RANKS 2 ${card} ENV RUNUP_MEETING=${meeting}
      EXPECT "rank 0 sees 1[.]" "rank 1 sees 2[.]" REJECT "runup:" COMMAND ${exec_devices})
    runup_add_job(NAME placement.small.exec-must-mix.meeting-${meeting} RANKS 3 ${card}
      ENV RUNUP_MEETING=${meeting} EXPECT "warning .devices-differ.[^0-9]+1[^0-9]+3[^0-9]" COMMAND ${exec_devices})
  endforeach()
endif()
if(TARGET runup_hook)
  runup_add_job(NAME placement.small.hook RANKS 2 ${card} PRELOAD runup_hook
    EXPECT "rank 0: device 1," "rank 1: device 2," COMMAND $<TARGET_FILE:test_unchanged>)
  if(RUNUP_DEVICE STREQUAL "cuda")
    runup_add_job(NAME placement.small.hook-keeps-exclusive-devices RANKS 2 ${card} ENV SIM_COMPUTE_MODE=3
      PRELOAD runup_hook EXPECT "rank 0: device 0," "rank 1: device 1," devices-differ
      COMMAND $<TARGET_FILE:test_unchanged>)
  endif()
endif()

# ---- Memory that is held already, of 16384 MiB ----

foreach(order gpu-first mpi-first)
  runup_add_job(NAME placement.busy.leftover.${order} RANKS 2 ${plain} ENV SIM_USED_MIB=0,15000
    RUNUP_ORDER=${order} EXPECT "warning .device-busy.[^0-9]+1[^\n]* 1384[^0-9]+16384 MiB"
    "Where: rank 1 on" "-smi" COMMAND test_start --devices 0,1 --finding device-busy)
  runup_add_job(NAME placement.busy.own-memory.${order} RANKS 1 ${plain} ENV RUNUP_ORDER=${order}
    COMMAND test_unlike_gpus allocates-first)
endforeach()
set(one_device ${plain} ENV SIM_DEVICES=1 RUNUP_SHARING=allow)
runup_add_job(NAME placement.busy.less-than-half RANKS 1 ${plain} ENV SIM_USED_MIB=8000 COMMAND test_start)
runup_add_job(NAME placement.busy.another-device RANKS 1 ${plain} ENV SIM_USED_MIB=0,15000
  COMMAND test_start)
runup_add_job(NAME placement.busy.leftover-beside-sharers RANKS 2 ${one_device} ENV SIM_USED_MIB=15000
  COMMAND test_start --finding device-busy)
runup_add_job(NAME placement.busy.contexts-of-sharers RANKS 4 ${one_device} ENV SIM_MEMORY_MIB=4096
  SIM_USED_MIB=3000 COMMAND test_start)
runup_add_job(NAME placement.busy.memory-of-a-sharer RANKS 2 ${one_device} ENV SIM_USED_MIB_RANK1=12288
  COMMAND test_unlike_gpus allocates-first)
runup_add_job(NAME placement.busy.ranks-outside-the-communicator RANKS 2 ${one_device}
  ENV SIM_USED_MIB=15000 COMMAND test_unlike_gpus part-of-the-node)
runup_add_job(NAME placement.busy.host-memory RANKS 1 ${plain} ENV SIM_INTEGRATED=1 SIM_USED_MIB=15000
  COMMAND test_start)
runup_add_job(NAME placement.busy.query-fails RANKS 1 ${plain} ENV SIM_USED_MIB=15000
  SIM_FAIL=MemGetInfo:999 SIM_RUNTIME_VERSION=12000 COMMAND test_start)
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME placement.busy.mps-limit RANKS 1 ${plain} ENV SIM_USED_MIB=15000
    CUDA_MPS_PINNED_DEVICE_MEM_LIMIT=0=1G COMMAND test_start)
  runup_add_job(NAME placement.busy.stray-contexts RANKS 2 SHIM ${plain} ENV SIM_USED_MIB=15000
    SHIM_INIT=context-everywhere COMMAND test_start --finding stray-context)
endif()

# ---- The program's architecture. The simulated GPU is sm_80 or gfx90a unless it is told otherwise ----

if(RUNUP_DEVICE STREQUAL "cuda")
  set(own sm_80)
  set(other sm_70)
  set(other_gpu SIM_ARCH=7.0)
else()
  set(own gfx90a)
  set(other gfx908)
  set(other_gpu SIM_ARCH=gfx908)
endif()
set(one_odd_gpu RANKS 2 RANK_ENV 1:${other_gpu} ${plain})
runup_add_job(NAME placement.architecture.wrong ${one_odd_gpu} ENV BUILT_FOR=${own}
  EXPECT "error .wrong-architecture.[^\n]*${other}[^\n]*${own}[^,0-9a-z]" "Where: rank 1 on"
  REJECT "started," COMMAND test_unlike_gpus built-for)
runup_add_job(NAME placement.architecture.one-of-several ${one_odd_gpu} ENV BUILT_FOR=${own},${other}
  EXPECT "started, with a GPU" REJECT "runup:" COMMAND test_unlike_gpus built-for)
runup_add_job(NAME placement.architecture.unknown ${one_odd_gpu} ENV BUILT_FOR=${own},native
  EXPECT "started, with a GPU" REJECT "runup:" COMMAND test_unlike_gpus built-for)
runup_add_job(NAME placement.architecture.optional-gpu ${one_odd_gpu} ENV BUILT_FOR=${own}
  RUNUP_GPU=optional EXPECT "warning .wrong-architecture." "started, without a GPU"
  REJECT "started, with a GPU" COMMAND test_unlike_gpus built-for)

# ---- Device files ----

if(RUNUP_DEVICE STREQUAL "cuda")
  set(control /dev/nvidiactl)
  set(each /dev/nvidia)
  set(bind "--gpus all")
elseif(RUNUP_DEVICE STREQUAL "level-zero")
  set(control /dev/dri/renderD)
  set(each /dev/dri/renderD)
  set(bind "--device=/dev/dri")
else()
  set(control /dev/kfd)
  set(each /dev/dri/renderD)
  set(bind "--device=/dev/kfd --device=/dev/dri")
endif()
set(no_device test_start --status device --finding no-device)
set(valid_mask ${plain} ENV CUDA_VISIBLE_DEVICES=0)
runup_add_job(NAME placement.device-file.missing ${valid_mask} ENV SIM_FILE_MISSING=${control}
  EXPECT "${control}[^\n]*missing" "${bind}" REJECT VISIBLE_DEVICES COMMAND ${no_device})
runup_add_job(NAME placement.device-file.none-for-any-gpu ${valid_mask} ENV SIM_FILE_MISSING=${each}
  EXPECT "${each}[*][^\n]*missing" REJECT VISIBLE_DEVICES COMMAND ${no_device})
runup_add_job(NAME placement.device-file.forbidden ${valid_mask} ENV SIM_FILE_FORBIDDEN=${each}
  EXPECT "error .no-device.[^\n]*${each}[0-9]" "Try:[^\n]*${join_the_group}" REJECT VISIBLE_DEVICES "${ask_the_scheduler}"
  COMMAND ${no_device})
runup_add_job(NAME placement.device-file.withheld ${valid_mask} ENV SIM_FILE_WITHHELD=${each}
  EXPECT "error .no-device.[^\n]*${withheld_by_cgroup}" "Try:[^\n]*${ask_the_scheduler}"
    REJECT VISIBLE_DEVICES COMMAND ${no_device})
runup_add_job(NAME placement.device-file.only-the-mask ${plain} ENV CUDA_VISIBLE_DEVICES=7
  EXPECT "Try:[^\n]*CUDA_VISIBLE_DEVICES=\"7\"" REJECT /dev/ COMMAND ${no_device})
runup_add_job(NAME placement.device-file.and-a-mask ${plain} ENV CUDA_VISIBLE_DEVICES=-1
  SIM_FILE_MISSING=${control} EXPECT "${control}[^\n]*missing" "Try:[^\n]*CUDA_VISIBLE_DEVICES=\"-1\""
  COMMAND ${no_device})
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME placement.device-file.unknown-error ${plain} ENV SIM_START_ERROR=999
    SIM_FILE_MISSING=/dev/nvidia-uvm EXPECT "/dev/nvidia-uvm[^\n]*missing" COMMAND ${no_device})
  runup_add_job(NAME placement.device-file.not-made-yet ${plain} ENV CUDA_VISIBLE_DEVICES=7
    SIM_FILE_MISSING=/dev/nvidia-uvm EXPECT "Try:[^\n]*CUDA_VISIBLE_DEVICES=\"7\"" REJECT /dev/
    COMMAND ${no_device})
endif()
