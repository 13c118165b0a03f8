# Fault injection during start-up. soak.sh makes the long runs from the job soak.healthy.
if(RUNUP_DEVICE STREQUAL "host" OR NOT RUNUP_TEST_MPI MATCHES "^(openmpi|mpich)")
  return()
endif()

include(calls.cmake)
runup_add_test_program(test_soak_fault_target fault_target.c fault_injection.c
  LINK runup_objects runup_sim)
target_include_directories(test_soak_fault_target PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
# The wrappers' references are weak, and would not keep a library on the link line.
target_link_options(test_soak_fault_target PRIVATE LINKER:--no-as-needed ${wraps})

set(soak_defaults SIM SHIM ENV WORLD_RANK=%r ${one_sided_over_tcp})
runup_add_job(NAME soak.healthy NODES A:2,B:1 ${soak_defaults}
  EXPECT "counted [0-9]{3} calls" COMMAND test_soak_fault_target works everything)
# A failure on some ranks ends the job, before the program can look at it. One on all ranks returns.
foreach(call MPI_Comm_idup MPI_Allgather)
  runup_add_job(NAME soak.${call}-fails-on-one-rank RANKS 2 ${soak_defaults} ENV RUNUP_TIMEOUT=10 FAILS
    EXPECT "error \\[mpi-failed\\][^\n]*${call}[^\n]*\n[^\n]*rank 1 on" REJECT ": expected "
    COMMAND test_soak_fault_target works fail 1 ${call})
endforeach()
runup_add_job(NAME soak.mpi-fails-on-all-ranks RANKS 3 ${soak_defaults} ENV RUNUP_TIMEOUT=300
  EXPECT "error \\[mpi-failed\\][^\n]*MPI_Comm_split_type"
  COMMAND test_soak_fault_target works fail all MPI_Comm_split_type)
if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME soak.each-call-fails RANKS 2 ${soak_defaults} ENV RUNUP_REPORT=off TIMEOUT 180
  EXPECT "swept [0-9]{2,} calls" COMMAND test_soak_fault_target works sweep 0)
runup_add_job(NAME soak.launches NO_LAUNCHER TIMEOUT 300
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/soak.sh" launches 4 1 "${PROJECT_BINARY_DIR}")

runup_add_job(NAME soak.MPI_Ireduce-fails-on-one-rank RANKS 3 ${soak_defaults}
  EXPECT "fault injected at call" COMMAND test_soak_fault_target works everything fail 0 MPI_Ireduce)

runup_add_test_program(test_soak_threads threads.c LINK runup_objects)
runup_add_job(NAME soak.threads RANKS 2 ${soak_defaults} COMMAND test_soak_threads)

runup_add_test_program(test_soak_odd_level odd_level.c LINK runup)
runup_add_job(NAME soak.one-rank-has-another-level RANKS 2 ${soak_defaults} COMMAND test_soak_odd_level)

if(RUNUP_BUILD_TOOLS)
  runup_add_job(NAME soak.one-report-without-mpi RANKS 3 SIM SHIM
    ENV SHIM_VERSION=cray MPICH_GPU_SUPPORT_ENABLED=1 FAILS
    EXPECT "\"id\": \"gtl-missing\"" REJECT "\"schema\".*\"schema\"" COMMAND runup_cli doctor --json)

  runup_add_test_program(test_soak_names names.c LINK runup_commands runup_objects)
  target_link_options(test_soak_names PRIVATE LINKER:--wrap=gethostname,--wrap=ru_device_describe)
  runup_add_job(NAME soak.names-stay-text SIM ENV "HWLOC_XMLFILE=${two_domains_xml}"
    COMMAND test_soak_names)
endif()
