# All but main, as a library that tests can link too.
add_library(runup_commands STATIC
  json_report.c screen.c settings.c usage.c
  doctor/compare.c doctor/doctor.c doctor/doctor_early_end.c doctor/doctor_text.c
  doctor/environment.c doctor/report_file.c doctor/speeds.c doctor/unfinished_report.c
  exec/become.c exec/exec.c exec/preload.c exec/stage.c exec/watch.c
  node_map/node_map.c node_map/node_map_show.c node_map/node_map_svg.c node_map/node_map_text.c
  plan/cpu_bind.c plan/cpu_layout.c plan/plan.c plan/srun_options.c
  triage/child_job.c triage/events.c triage/triage.c triage/triage_job.c triage/variables.c)
target_include_directories(runup_commands PRIVATE $<TARGET_PROPERTY:runup_base,INCLUDE_DIRECTORIES>)
target_link_libraries(runup_commands PUBLIC runup_dep::jansson)

function(runup_add_command target file_name)
  add_executable(${target} main.c with_kokkos.c)
  target_link_libraries(${target} PRIVATE runup_commands runup_base)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file_name}
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endfunction()

runup_add_command(runup_cli runup)
if(RUNUP_HAVE_STAGING) # exec and stage find it through the run path
  add_dependencies(runup_cli runup_staging)
  set_property(TARGET runup_cli APPEND PROPERTY BUILD_RPATH $<TARGET_FILE_DIR:runup_staging>)
endif()

# A program whose Kokkos links the GPU driver cannot be loaded on a login node. So the command is
# built without Kokkos, and `doctor` starts a second program that has it, where there is a driver.
if(RUNUP_KOKKOS_LINKS_DRIVER)
  runup_add_command(runup_cli_kokkos runup-with-kokkos)
  target_link_libraries(runup_cli_kokkos PRIVATE runup)
  runup_embed_without_kokkos(runup_cli)
  target_compile_definitions(runup_cli PRIVATE
    "KOKKOS_COMMAND=\"$<TARGET_FILE_NAME:runup_cli_kokkos>\"")
  add_dependencies(runup_cli runup_cli_kokkos)
else()
  target_link_libraries(runup_cli PRIVATE runup)
endif()
