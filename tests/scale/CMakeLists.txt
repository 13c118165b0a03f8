# What grows with the job, and what must not.
if(NOT RUNUP_TEST_FULL)
  return()
endif()

if(RUNUP_BUILD_TOOLS)
  runup_add_test_program(report_bench report_bench.c LINK runup_commands runup_objects)
  target_link_options(report_bench PRIVATE LINKER:--wrap=ru_comm_merge)
  # Only its answers are judged, and not its times.
  runup_add_job(NAME scale.reports NO_LAUNCHER COMMAND report_bench 10000)
endif()

if(RUNUP_DEVICE STREQUAL "host" OR NOT RUNUP_TEST_MPI MATCHES "^(openmpi|mpich)")
  return()
endif()
runup_add_test_program(test_scale_traffic traffic.c LINK runup MPI::MPI_C ${CMAKE_DL_LIBS})
runup_add_job(NAME scale.traffic RANKS 2 SIM SHIM EXPECT "traffic: " COMMAND test_scale_traffic)
if(NOT RUNUP_SANITIZE)
  runup_add_job(NAME scale.same-traffic NO_LAUNCHER TIMEOUT 300
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/traffic.sh" "${PROJECT_BINARY_DIR}" 4 16)
endif()
