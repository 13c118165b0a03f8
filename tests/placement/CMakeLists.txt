# Placement in running jobs, on the simulated GPU and the made-up node `two_domains`.
if(NOT TARGET test_placed)
  return()
endif()

# A job that runs `${pinned} 1:0 ${placed}` has rank 0 on CPU 1, and rank 1 on CPU 0.
set(placed $<TARGET_FILE:test_placed>)
set(no_launcher_variables "OMPI_COMM_WORLD_LOCAL_*" "MPI_LOCAL*")

# ---- What depends on the launcher ----

runup_add_job(NAME placement.nearest RANKS 2 SIM ENV ${two_domains}
  EXPECT "gpus=0:2 cpus=0:1 numa=0:1 cards=mlx5_0:mlx5_1 planning=meeting:meeting .* loads=1 .*findings=\n"
  COMMAND ${pinned} 0:1 ${placed})
runup_add_job(NAME placement.nearest-reversed RANKS 2 SIM ENV ${two_domains}
  EXPECT "gpus=2:1 cpus=1:0 numa=1:0 cards=mlx5_1:mlx5_0 planning=meeting:meeting .* loads=1 .*findings=\n"
  COMMAND ${pinned} 1:0 ${placed})
runup_add_job(NAME placement.uneven-nodes NODES A:2,B:3 SIM ENV ${two_domains}
  EXPECT "gpus=2:1:0:2:1 .*planning=(meeting:){4}meeting .* loads=2 "
  COMMAND ${pinned} 1:0:0:1:0 ${placed})

set(launcher ${RUNUP_TEST_LAUNCHER} --oversubscribe --bind-to none)
if(RUNUP_TEST_MPI STREQUAL "mpich")
  set(launcher ${RUNUP_TEST_LAUNCHER} -localhost 127.0.0.1 -launcher fork -hosts localhost)
endif()
runup_add_job(NAME placement.two-jobs NO_LAUNCHER ENV RUNUP_TIMEOUT=21600
  EXPECT "gpus=0:2 cpus=0:1 " "gpus=2:1 cpus=1:0 "
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/two_jobs.sh" ${launcher} -n 2 ${with_sim} ${two_domains} ${placed})

runup_add_test_program(test_bound bound.c LINK runup runup_sim MPI::MPI_C ${CMAKE_DL_LIBS})
set(bound $<TARGET_FILE:test_bound>)
include(several_devices.cmake)
include(memory_and_cards.cmake)
if(RUNUP_DEVICE STREQUAL "hip")
  include(amd.cmake)
endif()
if(NOT RUNUP_TEST_GPU_KOKKOS AND (RUNUP_TEST_FULL OR RUNUP_DEVICE STREQUAL "hip"))
  include(unlike_gpus.cmake)
endif()
if(NOT RUNUP_TEST_FULL)
  return()
endif()

# ---- The plan ----

runup_add_job(NAME placement.balance-first RANKS 4 SIM ENV ${two_domains}
  EXPECT "gpus=0:1:2:3 .*findings=device-far,core-shared\n"
    "warning .device-far.[^0-9]+0[^0-9]+2[^0-9]+0000:a2:00.0[^\n]*NUMA[^0-9]+1" "ranks 2-3"
  COMMAND ${pinned} 0:0:0:0 ${placed})
runup_add_job(NAME placement.more-ranks-than-devices RANKS 6 SIM ENV ${two_domains} RUNUP_SHARING=allow
  EXPECT "gpus=[23]:[23]:[23]:[01]:[01]:[01] .*findings=core-shared\n" REJECT "sharers=[^ ]*3"
  COMMAND ${pinned} 1:1:1:0:0:0 ${placed})
runup_add_job(NAME placement.alternating-masks RANKS 4 SIM ENV ${two_domains}
  RANK_ENV 0:CUDA_VISIBLE_DEVICES=0,1 1:CUDA_VISIBLE_DEVICES=2,3 2:CUDA_VISIBLE_DEVICES=0,1
    3:CUDA_VISIBLE_DEVICES=2,3
  EXPECT "sharers=1:1:1:1 .*findings=\n" COMMAND ${pinned} 0-1:0-1:0-1:0-1 ${placed})
runup_add_job(NAME placement.around-a-mapped-rank RANKS 2 SIM ENV ${two_domains}
  RANK_ENV 1:RUNUP_DEVICE_MAP=0 EXPECT "gpus=1:0 .*findings=\n" COMMAND ${pinned} 0-1:0-1 ${placed})
runup_add_job(NAME placement.after-mpi RANKS 2 SIM ENV ${two_domains} UNSET ${no_launcher_variables}
  EXPECT "gpus=2:1 .*planning=mpi:mpi .* loads=1 .*findings=bound-late\n"
  COMMAND ${pinned} 1:0 ${placed})
runup_add_job(NAME placement.alone RANKS 2 SIM
  ENV ${two_domains} RUNUP_LOCAL_RANK_VAR=OWN_RANK OWN_RANK=%r
  EXPECT "gpus=0:1 .*planning=none:none .* loads=1 .*findings=device-far\n"
  COMMAND ${pinned} 1:0 ${placed})
runup_add_job(NAME placement.unpinned-reads-no-topology RANKS 4 SIM
  EXPECT "gpus=0:1:2:3 .*planning=(meeting:){3}meeting .*findings=\n" COMMAND test_placed)

# ---- The meeting. An hour's deadline turns any wait for it into a failure. ----

runup_add_job(NAME placement.mixed-orders RANKS 3 SIM ENV ${two_domains} RUNUP_TIMEOUT=21600
  RANK_ENV 1:RUNUP_ORDER=mpi-first
  EXPECT "gpus=0:[23]:[123] .*planning=meeting:mpi:meeting sharers=1:1:1 .* loads=1 "
  COMMAND ${pinned} 0:1:0-1 ${placed})
runup_add_job(NAME placement.a-failing-rank-attends RANKS 3 SIM
  ENV RUNUP_DEVICE_MPI=off RUNUP_TIMEOUT=21600 RANK_ENV 1:SIM_START_ERROR=100 2:RUNUP_GPU=off
  COMMAND test_start --status device --finding no-device --finding host-ranks)

runup_add_test_program(test_late_rank late_rank.c LINK runup MPI::MPI_C)
runup_add_job(NAME placement.a-rank-never-comes RANKS 3 SIM ENV RUNUP_TIMEOUT=1 RUNUP_DEVICE_MPI=off
  ${two_domains} RANK_ENV 1:LATE=1 EXPECT "note .meeting-failed.[^0-9]+3[^0-9]+1 s.*RUNUP_MEETING=off"
  COMMAND ${pinned} 0:0-1:1 $<TARGET_FILE:test_late_rank>)

runup_add_test_program(test_choose choose.c LINK runup runup_sim)
runup_add_job(NAME placement.choose RANKS 2 SIM ENV ${two_domains} RUNUP_TIMEOUT=21600
  RUNUP_DEVICE_MPI=off COMMAND ${pinned} 1:0 $<TARGET_FILE:test_choose> 21)
runup_add_job(NAME placement.choose-alone NO_LAUNCHER SIM ENV RUNUP_DEVICE_MPI=off
  COMMAND test_choose 0)
runup_add_job(NAME placement.choose-refuses-sharing RANKS 3 SIM ENV SIM_DEVICES=2 RUNUP_SHARING=refuse
  EXPECT "error .device-shared.[^0-9]+2[^0-9]+3[^0-9]" COMMAND test_choose)
runup_add_job(NAME placement.choose-without-local-rank NO_LAUNCHER SIM ENV ALPS_APP_PE=1
  EXPECT RUNUP_LOCAL_RANK_VAR COMMAND test_choose)

# ---- CPUs ----

set(near RUNUP_CPU_BIND=near-device)
runup_add_job(NAME placement.near-device RANKS 2 SIM ENV ${two_domains} ${near}
  EXPECT "gpus=0:2 cpus=0:1 .* loads=1 .*findings=\n" COMMAND ${pinned} 0-1:0-1 ${placed})
runup_add_job(NAME placement.near-device-moves-pinned-ranks RANKS 2 SIM
  ENV ${two_domains} ${near} RUNUP_DEVICE_MAP=3,0 EXPECT "gpus=3:0 cpus=1:0 .*findings=\n"
  COMMAND ${pinned} 0:1 ${placed})
runup_add_job(NAME placement.near-device-after-mpi RANKS 2 SIM
  ENV ${two_domains} ${near} RUNUP_ORDER=mpi-first RUNUP_DEVICE_MAP=3,0
  EXPECT "gpus=3:0 cpus=1:0 numa=1:0 .*findings=\n" COMMAND ${pinned} 0-1:0-1 ${placed})
runup_add_job(NAME placement.near-device-stays-inside RANKS 1 SIM
  ENV ${two_domains} ${near} RUNUP_DEVICE_MAP=3 EXPECT "cpus=0 .*findings=device-far\n"
  COMMAND ${pinned} 0 ${placed})
runup_add_job(NAME placement.near-device-lacks-cpus RANKS 3 SIM ENV ${two_domains} ${near}
  EXPECT "cpus=0-1:0-1:0-1 .*findings=cpu-bind-failed\n" "warning .cpu-bind-failed.[^\n]*${too_few_cpus}"
  COMMAND ${pinned} 0-1:0-1:0-1 ${placed})
if(RUNUP_BUILD_TOOLS) # MPI itself would not start with this file
  file(CONFIGURE OUTPUT too-new.xml CONTENT "<topology version=\"99.0\">\n</topology>\n")
  runup_add_job(NAME placement.near-device-lacks-a-topology NO_LAUNCHER SIM
    ENV ${near} "HWLOC_XMLFILE=${CMAKE_CURRENT_BINARY_DIR}/too-new.xml"
    EXPECT "warning .cpu-bind-failed.[^\n]*hwloc" COMMAND $<TARGET_FILE:runup_cli> exec -- true)
endif()
runup_add_job(NAME placement.two-threads-of-one-core RANKS 2 SIM ENV "HWLOC_SYNTHETIC=core:1 pu:2"
  EXPECT "warning .core-shared.[^\n]*CPUs? 0-1" COMMAND ${pinned} 0-1:0-1 ${placed})
runup_add_job(NAME placement.too-many-threads RANKS 2 SIM ENV ${two_domains} OMP_NUM_THREADS=2,1
  EXPECT "findings=too-many-threads\n" "warning .too-many-threads.[^0-9]+4[^0-9]+2[^0-9]+2[^0-9]"
  COMMAND ${pinned} 0-1:0-1 ${placed})

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  runup_add_test_program(test_placed_openmp ../support/placed.c
    LINK runup runup_sim MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS} OpenMP::OpenMP_C)
  set(placed_openmp $<TARGET_FILE:test_placed_openmp>)
  set(spread OMP_PROC_BIND=spread OMP_PLACES=threads)
  runup_add_job(NAME placement.openmp-piles-up RANKS 2 SIM ENV ${two_domains} ${spread}
    EXPECT "findings=core-shared\n" "warning .core-shared.[^0-9]+0-1[^\n]*CPUs? 0[^-]" OMP_PROC_BIND
    COMMAND ${pinned} 0-1:0-1 ${placed_openmp})
  runup_add_job(NAME placement.openmp-on-own-cores RANKS 2 SIM ENV ${two_domains} ${spread}
    EXPECT "findings=\n" COMMAND ${pinned} 0:1 ${placed_openmp})
  runup_add_job(NAME placement.openmp-team-follows RANKS 2 SIM ENV ${two_domains} ${near}
    EXPECT "cpus=0:1 .*findings=\n" COMMAND ${pinned} 0-1:0-1 ${placed_openmp})
  runup_add_job(NAME placement.openmp-keeps-its-places RANKS 1 SIM
    ENV ${two_domains} ${spread} ${near} OMP_NUM_THREADS=2
    EXPECT "cpus=0-1 .*findings=cpu-bind-failed\n" COMMAND ${pinned} 0-1 ${placed_openmp})
endif()

# ---- Devices ----

runup_add_job(NAME placement.idle-is-quiet RANKS 2 SIM ENV RUNUP_DEVICE_MPI=off REJECT runup:
  COMMAND test_start --devices 0,1)
runup_add_job(NAME placement.idle-in-a-report RANKS 2 SIM ENV RUNUP_DEVICE_MPI=off RUNUP_REPORT=summary
  EXPECT "note .device-idle.[^0-9]+2,3[^0-9]+4[^0-9]" COMMAND test_start --finding device-idle)
runup_add_job(NAME placement.sharing-refused RANKS 3 SIM
  ENV RUNUP_DEVICE_MPI=off SIM_DEVICES=2 RUNUP_SHARING=refuse
  COMMAND test_start --status placement --finding device-shared)
# The remedy lists the mask with its value, and names it again to say what is wrong with it.
runup_add_job(NAME placement.mask-hides-all RANKS 1 SIM
  ENV RUNUP_DEVICE_MPI=off CUDA_VISIBLE_DEVICES=-1 EXPECT "Try:[^\n]*CUDA_VISIBLE_DEVICES[^=]"
  COMMAND test_start --status device --finding no-device)

include(audit.cmake)
if(RUNUP_DEVICE STREQUAL "cuda")
  include(nvidia.cmake)
endif()

if(RUNUP_BUILD_TOOLS)
  runup_add_job(NAME placement.doctor-map NODES A:2,B:2,C:2 SIM ENV ${two_domains}
    RUNUP_DEVICE_MPI=off RANK_ENV 4:RUNUP_DEVICE_MAP=3
    EXPECT "rank 1 on A, CPUs 1: device 2 of 4.*NUMA 1;[ \n]+network[ \n]+card[ \n]+mlx5_1"
           "A and 1 ${like_nodes}: 2 ranks on 2 of 4 GPUs\n  NUMA 0: CPUs 0; network mlx5_0\n"
           "C: 2 ranks.*#  rank 4  CPUs 0  device 3  0000:a3:00.0  mlx5_1  FAR: in NUMA 1"
           "class=\"far\""
    COMMAND ${pinned} 0:1:0:1:0:1 ${show_svg} $<TARGET_FILE:runup_cli> doctor --verbose)
  runup_add_job(NAME placement.doctor-json RANKS 2 SIM ENV ${two_domains} RUNUP_DEVICE_MPI=off
    EXPECT "\"index\": 2,.*\"numa\": 1,[^a-z]*\"network_card\": \"mlx5_1\",[^a-z]*\"far\": false"
           "\"source\": \"unknown\",[^a-z]*\"levels\": \\[\\]"
    COMMAND ${pinned} 1:0 $<TARGET_FILE:runup_cli> doctor --json)
endif()
