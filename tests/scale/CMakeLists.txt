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
  set(screen "${CMAKE_CURRENT_SOURCE_DIR}/../doctor/screen.sh")
  runup_add_job(NAME scale.one-screen.healthy NO_LAUNCHER ENV SLURM_JOB_ID=7
    EXPECT "^${fit}[^:\n]*\n" "80000 ranks on 10000 nodes" COMMAND ${screen} 30 100 $<TARGET_FILE:test_scale_screen>)
  runup_add_job(NAME scale.one-screen.sick NO_LAUNCHER ENV SLURM_JOB_ID=7
    EXPECT_WRAPPED "nid000048[^.]*7 GPUs[^.]*nid000000[^.]*9896[^.]*8 GPUs" "${lower_bound} 9[0-9]{3}"
      "[(][0-9]+[^)]*[)] on nid.000044,000133," "${mixed_causes}" "warning .node-slow[^.]*nid000050"
    COMMAND ${screen} 60 100 $<TARGET_FILE:test_scale_screen> sick)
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
