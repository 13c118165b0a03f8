# Placement in running jobs, on the simulated GPU and the made-up node `two_domains`.
if(NOT TARGET test_placed)
  return()
endif()

set(placed $<TARGET_FILE:test_placed>)
set(no_launcher_variables "OMPI_COMM_WORLD_LOCAL_*" "MPI_LOCAL*")

# place(name pins ...) runs test_placed on the made-up node, with one rank for each CPU list in pins.
function(place name pins)
  string(REPLACE ":" ";" lists "${pins}")
  list(LENGTH lists ranks)
  runup_add_job(NAME placement.${name} RANKS ${ranks} SIM ENV ${two_domains} ${ARGN}
    COMMAND ${pinned} ${pins} ${placed})
endfunction()

# finds(name ranks ...) runs test_start with no device-buffer check; end the arguments with its flags.
function(finds name ranks)
  cmake_parse_arguments(PARSE_ARGV 2 job "" "" FLAGS)
  runup_add_job(NAME placement.${name} RANKS ${ranks} SIM ENV RUNUP_DEVICE_MPI=off
    ${job_UNPARSED_ARGUMENTS} COMMAND test_start ${job_FLAGS})
endfunction()

# ---- What depends on the launcher ----

place(nearest 0:1 EXPECT
  "gpus=0:2 cpus=0:1 numa=0:1 cards=mlx5_0:mlx5_1 planning=meeting:meeting .* loads=1 .*findings=\n")
place(nearest-reversed 1:0 EXPECT
  "gpus=2:1 cpus=1:0 numa=1:0 cards=mlx5_1:mlx5_0 planning=meeting:meeting .* loads=1 .*findings=\n")
runup_add_job(NAME placement.uneven-nodes NODES A:2,B:3 SIM ENV ${two_domains}
  EXPECT "gpus=2:1:0:2:1 .*planning=(meeting:){4}meeting .* loads=2 "
  COMMAND ${pinned} 1:0:0:1:0 ${placed})

set(launcher ${RUNUP_TEST_LAUNCHER} --oversubscribe --bind-to none)
if(RUNUP_TEST_MPI STREQUAL "mpich")
  set(launcher ${RUNUP_TEST_LAUNCHER} -localhost 127.0.0.1 -launcher fork -hosts localhost)
endif()
runup_add_job(NAME placement.two-jobs NO_LAUNCHER ENV RUNUP_TIMEOUT=21600
  EXPECT "gpus=0:2 cpus=0:1 " "gpus=2:1 cpus=1:0 "
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/two_jobs.sh" ${launcher} -n 2 env ${two_domains}
          "LD_PRELOAD=${RUNUP_TEST_SANITIZER_RUNTIME} $<TARGET_FILE:runup_sim>" ${placed})

if(RUNUP_DEVICE STREQUAL "hip")
  include(amd.cmake)
endif()
if(NOT RUNUP_TEST_FULL)
  return()
endif()

# ---- The plan ----

place(balance-first 0:0:0:0 EXPECT "gpus=0:1:2:3 .*findings=device-far,core-shared\n"
  "runs on CPUs 0, far from its device 2 .0000:a2:00.0., which is in NUMA domain 1" "ranks 2-3")
place(more-ranks-than-devices 1:1:1:0:0:0 ENV RUNUP_SHARING=allow
  EXPECT "gpus=[23]:[23]:[23]:[01]:[01]:[01] .*findings=core-shared\n" REJECT "sharers=[^ ]*3")
place(alternating-masks 0-1:0-1:0-1:0-1
  RANK_ENV 0:CUDA_VISIBLE_DEVICES=0,1 1:CUDA_VISIBLE_DEVICES=2,3 2:CUDA_VISIBLE_DEVICES=0,1
           3:CUDA_VISIBLE_DEVICES=2,3
  EXPECT "sharers=1:1:1:1 .*findings=\n")
place(around-a-mapped-rank 0-1:0-1 RANK_ENV 1:RUNUP_DEVICE_MAP=0 EXPECT "gpus=1:0 .*findings=\n")
place(after-mpi 1:0 UNSET ${no_launcher_variables}
  EXPECT "gpus=2:1 .*planning=mpi:mpi .* loads=1 .*findings=bound-late\n")
place(alone 1:0 ENV RUNUP_LOCAL_RANK_VAR=OWN_RANK OWN_RANK=%r
  EXPECT "gpus=0:1 .*planning=none:none .* loads=1 .*findings=device-far\n")
runup_add_job(NAME placement.unpinned-reads-no-topology RANKS 4 SIM
  EXPECT "gpus=0:1:2:3 .*planning=(meeting:){3}meeting .*findings=\n" COMMAND test_placed)

# ---- The meeting. An hour's deadline turns any wait for it into a failure. ----

place(mixed-orders 0:1:0-1 ENV RUNUP_TIMEOUT=21600 RANK_ENV 1:RUNUP_ORDER=mpi-first
  EXPECT "gpus=0:[23]:[123] .*planning=meeting:mpi:meeting sharers=1:1:1 .* loads=1 ")
finds(a-failing-rank-attends 3 ENV RUNUP_TIMEOUT=21600 RANK_ENV 1:SIM_START_ERROR=100 2:RUNUP_GPU=off
  FLAGS --status setting --finding no-device --finding settings-differ)

runup_add_test_program(test_late_rank late_rank.c LINK runup MPI::MPI_C)
runup_add_job(NAME placement.a-rank-never-comes RANKS 3 SIM ENV RUNUP_TIMEOUT=1 RUNUP_DEVICE_MPI=off
  RANK_ENV 1:LATE=1 EXPECT "3 ranks did not all meet within 1 s" COMMAND test_late_rank)

runup_add_test_program(test_choose choose.c LINK runup runup_sim)
runup_add_job(NAME placement.choose RANKS 2 SIM ENV ${two_domains} RUNUP_TIMEOUT=21600
  RUNUP_DEVICE_MPI=off COMMAND ${pinned} 1:0 $<TARGET_FILE:test_choose> 21)
runup_add_job(NAME placement.choose-alone NO_LAUNCHER SIM ENV RUNUP_DEVICE_MPI=off
  COMMAND test_choose 0)
runup_add_job(NAME placement.choose-refuses-sharing RANKS 3 SIM ENV SIM_DEVICES=2 RUNUP_SHARING=refuse
  EXPECT "Up to 2 of the node's 3 ranks share" COMMAND test_choose)
runup_add_job(NAME placement.choose-without-local-rank NO_LAUNCHER SIM ENV ALPS_APP_PE=1
  EXPECT RUNUP_LOCAL_RANK_VAR COMMAND test_choose)

# ---- CPUs ----

set(near ENV RUNUP_CPU_BIND=near-device)
place(near-device 0-1:0-1 ${near} EXPECT "gpus=0:2 cpus=0:1 .* loads=1 .*findings=\n")
place(near-device-moves-pinned-ranks 0:1 ${near} RUNUP_DEVICE_MAP=3,0
  EXPECT "gpus=3:0 cpus=1:0 .*findings=\n")
place(near-device-after-mpi 0-1:0-1 ${near} RUNUP_ORDER=mpi-first RUNUP_DEVICE_MAP=3,0
  EXPECT "gpus=3:0 cpus=1:0 numa=1:0 .*findings=\n")
place(near-device-stays-inside 0 ${near} RUNUP_DEVICE_MAP=3 EXPECT "cpus=0 .*findings=device-far\n")
place(near-device-lacks-cpus 0-1:0-1:0-1 ${near}
  EXPECT "cpus=0-1:0-1:0-1 .*findings=cpu-bind-failed\n" "too few CPUs")
runup_add_job(NAME placement.two-threads-of-one-core RANKS 2 SIM ENV "HWLOC_SYNTHETIC=core:1 pu:2"
  EXPECT "pinned to one core .CPU 0-1." COMMAND ${pinned} 0-1:0-1 ${placed})
place(too-many-threads 0-1:0-1 ENV OMP_NUM_THREADS=2,1
  EXPECT "findings=too-many-threads\n" "4 threads of 2 ranks have only 2 CPUs")

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  runup_add_test_program(test_placed_openmp ../support/placed.c
    LINK runup runup_sim MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS} OpenMP::OpenMP_C)
  set(placed $<TARGET_FILE:test_placed_openmp>)
  set(spread ENV OMP_PROC_BIND=spread OMP_PLACES=threads)
  place(openmp-piles-up 0-1:0-1 ${spread}
    EXPECT "findings=core-shared\n" "Ranks 0-1 are pinned to one core .CPU 0." OMP_PROC_BIND)
  place(openmp-on-own-cores 0:1 ${spread} EXPECT "findings=\n")
  place(openmp-team-follows 0-1:0-1 ${near} EXPECT "cpus=0:1 .*findings=\n")
  place(openmp-keeps-its-places 0-1 ${spread} ${near} OMP_NUM_THREADS=2
    EXPECT "cpus=0-1 .*findings=cpu-bind-failed\n")
  set(placed $<TARGET_FILE:test_placed>)
endif()

# ---- Devices ----

finds(idle-is-quiet 2 REJECT runup: FLAGS --devices 0,1)
finds(idle-in-a-report 2 ENV RUNUP_REPORT=summary EXPECT "No rank uses devices 2,3, of the 4"
  FLAGS --finding device-idle)
finds(sharing-refused 3 ENV SIM_DEVICES=2 RUNUP_SHARING=refuse
  FLAGS --status placement --finding device-shared)
finds(mask-hides-all 1 ENV CUDA_VISIBLE_DEVICES=-1 EXPECT "hides every device"
  FLAGS --status device --finding no-device)

if(RUNUP_DEVICE STREQUAL "cuda")
  include(nvidia.cmake)
endif()

if(RUNUP_BUILD_TOOLS)
  runup_add_job(NAME placement.doctor-map NODES A:2,B:2,C:2 SIM ENV ${two_domains}
    RUNUP_DEVICE_MPI=off RANK_ENV 4:RUNUP_DEVICE_MAP=3
    EXPECT "rank 1 on A, CPUs 1: device 2 of 4.*NUMA 1; network card mlx5_1"
           "A and 1 more like it: 2 ranks on 2 of 4 GPUs\n  NUMA 0: CPUs 0; network mlx5_0\n"
           "C: 2 ranks.*#  rank 0  CPUs 0  device 3  0000:a3:00.0  mlx5_1  FAR: in NUMA 1"
           "class=\"far\""
    COMMAND ${pinned} 0:1:0:1:0:1 ${show_svg} $<TARGET_FILE:runup_cli> doctor)
  runup_add_job(NAME placement.doctor-json RANKS 2 SIM ENV ${two_domains} RUNUP_DEVICE_MPI=off
    EXPECT "\"index\": 2,.*\"numa\": 1,[^a-z]*\"network_card\": \"mlx5_1\",[^a-z]*\"far\": false"
           "\"source\": \"unknown\",[^a-z]*\"levels\": \\[\\]"
    COMMAND ${pinned} 1:0 $<TARGET_FILE:runup_cli> doctor --json)
endif()
