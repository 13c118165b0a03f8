# What grows with the job, and what must not.
if(NOT RUNUP_TEST_FULL)
  return()
endif()

if(RUNUP_BUILD_TOOLS)
  runup_add_test_program(report_bench report_bench.c LINK runup_commands runup_objects)
  target_link_options(report_bench PRIVATE LINKER:--wrap=ru_comm_merge)
  # Only its answers are judged, and not its times.
  runup_add_job(NAME scale.reports NO_LAUNCHER COMMAND report_bench 10000)

  runup_add_test_program(test_scale_screen screen.c LINK runup_commands runup_objects)
  foreach(name ru_comm_merge ru_host_name runup_query)
    target_link_options(test_scale_screen PRIVATE LINKER:--wrap=${name})
  endforeach()
  set(screen NO_LAUNCHER ENV SLURM_JOB_ID=7
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/../doctor/screen.sh" $<TARGET_FILE:test_scale_screen>)
  set(columns "lines of up to (100|[0-9]?[0-9]) columns")
  runup_add_job(NAME scale.one-screen.healthy EXPECT "^Fit to run[.]\n" "80000 ranks on 10000 nodes"
    "\n([12][0-9]|30) ${columns}" ${screen})
  runup_add_job(NAME scale.one-screen.sick EXPECT "\n([1-5][0-9]|60) ${columns}"
    EXPECT_WRAPPED "nid000048 has 7 GPUs, where nid000000 and 9896 more have 8 GPUs" "and at least 9[0-9]{3} more"
    ".[0-9]+ in all. on nid.000044,000133," "have other causes" "within nid000050 are slow" ${screen} sick)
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
