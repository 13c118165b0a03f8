# Calls in every order, and adoption.

runup_add_test_program(test_lifecycle lifecycle.c
  LINK runup runup_sim Threads::Threads ${CMAKE_DL_LIBS})
set(scenarios outside-init again)
if(RUNUP_TEST_FULL OR NOT RUNUP_HAVE_MPI)
  list(APPEND scenarios empty-arguments nested nested-requirements unsized-options
    bad-check-on-one-rank new-thread)
  runup_add_job(NAME startup.log-callback RANKS ${up_to_two} SIM REJECT "runup"
    COMMAND test_lifecycle log-callback)
endif()
foreach(scenario IN LISTS scenarios)
  runup_add_job(NAME startup.${scenario} RANKS ${up_to_two} SIM COMMAND test_lifecycle ${scenario})
endforeach()
runup_add_job(NAME startup.leaves-kokkos RANKS ${up_to_two} SIM
  ENV KOKKOS_MAP_DEVICE_ID_BY=mpi_rank COMMAND test_lifecycle leaves-kokkos)

if(gpu_build)
  runup_add_job(NAME startup.describes-device SIM ENV RUNUP_DEVICE_MAP=2
    COMMAND test_lifecycle describes-device)
  runup_add_job(NAME startup.keeps-programs-device SIM COMMAND test_lifecycle keeps-programs-device)
else()
  runup_add_job(NAME startup.host.silent RANKS ${up_to_two} REJECT "[[:graph:]]"
    COMMAND test_start --devices -1,-1 --verdict untested --binding none)
  runup_add_job(NAME startup.host.gpu-required ENV RUNUP_GPU=require EXPECT "Try:[^\n]*RUNUP_BACKEND="
    COMMAND test_start --status device --finding no-device)
  runup_add_job(NAME startup.host.device-buffers-required ENV RUNUP_DEVICE_MPI=require
    COMMAND test_start --status device-mpi --finding device-mpi-untested)
endif()

if(gpu_build AND NOT RUNUP_HAVE_MPI)
  runup_add_job(NAME startup.serial.under-a-launcher NO_LAUNCHER SIM
    ENV SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=3 SLURM_LOCALID=3
    COMMAND test_start --devices 3 --verdict untested --finding separate-worlds)
endif()

if(gpu_build AND RUNUP_HAVE_MPI AND NOT RUNUP_TEST_GPU_KOKKOS
    AND NOT RUNUP_TEST_MPI STREQUAL "openmpi5")
  runup_add_test_program(test_adoption adoption.c LINK runup runup_sim MPI::MPI_C ${CMAKE_DL_LIBS})
  foreach(scenario running-mpi twice programs-devices framework-ends-mpi moved-by-framework)
    runup_add_job(NAME startup.adopt.${scenario} RANKS 2 SIM SHIM COMMAND test_adoption ${scenario})
  endforeach()
  foreach(scenario after-mpi-ended bad-communicators)
    runup_add_job(NAME startup.adopt.${scenario} SIM COMMAND test_adoption ${scenario})
  endforeach()
  runup_add_job(NAME startup.adopt.halves RANKS 4 SIM SHIM COMMAND test_adoption halves)
  runup_add_job(NAME startup.adopt.halves-without-local-rank RANKS 2 SIM UNSET ${launcher_variables}
    COMMAND test_adoption halves-without-local-rank)
  runup_add_job(NAME startup.keeps-every-choice RANKS 3 SIM RANK_ENV 0:CHOICE=2 1:CHOICE=3 2:CHOICE=0
    COMMAND test_lifecycle keeps-every-choice)
  foreach(scenario measure-differs check-in-unbound-thread)
    runup_add_job(NAME startup.${scenario} RANKS 2 SIM COMMAND test_lifecycle ${scenario})
  endforeach()
  runup_add_job(NAME startup.node-communicator NODES A:3,B:1 SIM
    COMMAND test_adoption node-communicator)
  runup_add_job(NAME startup.failed-init-ends-mpi RANKS 2 SIM RANK_ENV 1:RUNUP_ORDER=sideways
    COMMAND test_adoption failed-init-ends-mpi)
  if(RUNUP_DEVICE STREQUAL "hip")
    runup_add_job(NAME startup.adopt.no-device-after-mpi RANKS 2 SIM SHIM
      ENV SIM_NO_DEVICE_AFTER_MPI=1 COMMAND test_adoption no-device-after-mpi)
  endif()
endif()
