# The findings of placement: where each begins, and which ranks and causes it names.
if(RUNUP_SANITIZE)
  return() # these are slow there, and other jobs run the same code
endif()
set(unchecked SIM ENV RUNUP_DEVICE_MPI=off)

runup_add_job(NAME placement.audit.clash-names-world-ranks NODES A:1,B:2 ${unchecked}
  ENV RUNUP_LOCAL_RANK_VAR=SEAT SEAT=0 RUNUP_SHARING=allow
  EXPECT "warning .launcher-mismatch.[^\n]*SEAT[^0-9]+0[^0-9]+1[^0-9]+2[^0-9]"
  COMMAND test_start --finding launcher-mismatch)
runup_add_job(NAME placement.audit.map-one-past-the-last-device RANKS 1 ${unchecked}
  ENV RUNUP_DEVICE_MAP=4 EXPECT "error .bad-device-map.[^0-9]+4[^0-9]+RUNUP_DEVICE_MAP[^0-9]+4[^0-9]"
  COMMAND test_start --status placement --finding bad-device-map)

# These variables give no local size, so a rank knows only of the local ranks up to its own.
set(two_devices NO_LAUNCHER ${unchecked} ENV SIM_DEVICES=2 RUNUP_SHARING=refuse)
runup_add_job(NAME placement.audit.local-rank-implies-sharing ${two_devices} ENV FLUX_TASK_LOCAL_ID=2
  EXPECT "error .device-shared.[^0-9]+2[^0-9]+3[^0-9]" COMMAND test_choose)

runup_add_job(NAME placement.audit.crowding-leaves-out-ranks-with-other-cpus RANKS 2 SIM
  ENV ${two_domains} RANK_ENV 0:OMP_NUM_THREADS=2 EXPECT "warning .too-many-threads.[^0-9]+2[^0-9]+1[^0-9]+1[^0-9]"
  COMMAND ${pinned} 0:0-1 ${placed})
runup_add_job(NAME placement.audit.kokkos-thread-count-beats-openmp RANKS 1 SIM
  ENV ${two_domains} KOKKOS_NUM_THREADS=3 OMP_NUM_THREADS=1
  EXPECT "warning .too-many-threads.[^0-9]+3[^0-9]+1[^0-9]+2[^0-9]" COMMAND ${pinned} 0-1 ${placed})

runup_add_test_program(test_own_choices own_choices.c
  LINK runup runup_sim MPI::MPI_C ${CMAKE_DL_LIBS})
runup_add_job(NAME placement.audit.moved-rank-is-not-bound-before-mpi RANKS 1 ${unchecked}
  COMMAND test_own_choices moves-after-init)
runup_add_job(NAME placement.audit.other-ranks-devices-are-not-idle RANKS 2 ${unchecked}
  ENV SIM_DEVICES=2 COMMAND test_own_choices part-of-the-node)

if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME placement.audit.programs-context-is-not-stray RANKS 1 ${unchecked}
    COMMAND test_own_choices earlier-context)
  runup_add_job(NAME placement.audit.busy-device-is-not-called-exclusive RANKS 1 ${unchecked}
    ENV SIM_FAIL=SetDevice:46 EXPECT "error .device-unavailable.[^0-9]+0[^0-9]" "Try:[^\n]*nvidia-smi"
    REJECT "${exclusive_mode}" CUDA_VISIBLE_DEVICES
    COMMAND test_start --status device --finding device-unavailable)
endif()

if(TARGET test_placed_openmp)
  runup_add_test_program(test_team_size team_size.c LINK runup OpenMP::OpenMP_C)
  set(moved_team RANKS 2 ${unchecked} ENV ${two_domains} RUNUP_CPU_BIND=near-device)
  runup_add_job(NAME placement.openmp-team-of-the-variable-stays ${moved_team} ENV OMP_NUM_THREADS=2
    COMMAND ${pinned} 0-1:0-1 $<TARGET_FILE:test_team_size>)
  runup_add_job(NAME placement.openmp-team-of-the-program-stays ${moved_team}
    COMMAND ${pinned} 0-1:0-1 $<TARGET_FILE:test_team_size>)
endif()
