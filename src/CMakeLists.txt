configure_file("${PROJECT_SOURCE_DIR}/cmake/runup_config.h.in"
  "${PROJECT_BINARY_DIR}/include/runup/runup_config.h")

set(public_include_folders "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include"
  "${PROJECT_SOURCE_DIR}/backends/runtime/include")

# runup_base has the helpers, the vendors' facts and the text of reports, which the runup command
# uses too. runup_objects has the rest. Tests link that, to reach the internal functions of both.
add_library(runup_base OBJECT
  base/call.c base/cpus.c base/env.c base/error.c base/file.c base/notice.c base/sized.c
  base/stack.c base/system.c base/text.c
  findings/message.c report/text_report.c)
add_library(runup_objects OBJECT
  api/buffer.c api/check_and_measure.c api/current_job.c api/lifecycle.c api/own_record.c
  api/own_tools.c api/plan.c api/queries.c api/report.c
  check/check.c check/conclusions.c check/config.c check/mixed_pairs.c check/mpi_library.c
  check/results.c check/run.c check/sick_nodes.c check/speed.c check/speed_collapse.c
  check/staging_decision.c
  check/remedies/evidence.c check/remedies/host_remedy.c check/remedies/peer_copies.c
  check/remedies/remedy.c
  check/trials/block.c check/trials/decoy.c check/trials/pattern.c check/trials/policy.c
  check/trials/routes.c check/trials/session.c check/trials/shapes.c check/trials/trial.c
  findings/agreement.c findings/exclusion.c findings/findings.c findings/host_set.c findings/log.c
  findings/rank_set.c
  guard/crash_guard.c guard/watchdog.c
  launcher/flux.c launcher/launcher.c
  network/census.c network/network.c network/node.c network/position.c
  placement/affinity.c placement/bind.c placement/cores.c placement/host_memory.c
  placement/lazy_topology.c placement/node_plan.c placement/reservations.c placement/survey.c
  placement/audit/cpu_audit.c placement/audit/device_audit.c placement/audit/launch_audit.c
  placement/audit/memory_audit.c placement/audit/sharing_audit.c
  placement/cards/card_plan.c placement/cards/card_state.c placement/cards/card_variables.c
  placement/cards/cards.c
  placement/devices/device_error.c placement/devices/device_files.c placement/devices/device_list.c
  placement/devices/devices.c
  placement/meeting/early_plan.c placement/meeting/meeting.c placement/meeting/meeting_answer.c
  placement/meeting/meeting_socket.c
  planner/assignment.c planner/choice.c planner/core_split.c planner/device_groups.c
  planner/device_sets.c planner/distance.c planner/locality.c planner/matching.c
  report/hardware.c report/record.c
  settings/device_request.c settings/misspelt.c settings/settings.c settings/table.c
  startup/architecture.c startup/gpu_step.c startup/host_ranks.c startup/kokkos_step.c
  startup/mpi_step.c startup/node_comparison.c startup/offload_numbers.c startup/offload_step.c
  startup/sequence.c startup/slow_step.c)
if(RUNUP_HAVE_MPI)
  target_sources(runup_objects PRIVATE api/mpi_fortran.c api/mpi_functions.c)
endif()
set_target_properties(runup_base runup_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(runup_base PUBLIC ${public_include_folders}
  "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/backends" "${PROJECT_BINARY_DIR}/backends")
target_link_libraries(runup_base PUBLIC ${CMAKE_DL_LIBS})
target_sources(runup_objects INTERFACE $<TARGET_OBJECTS:runup_base>)
target_compile_definitions(runup_objects PRIVATE "RU_BACKEND_NAME=\"${RUNUP_DEVICE}\""
  "RU_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\"")
target_link_libraries(runup_objects PUBLIC runup_base Threads::Threads)

add_library(runup ${RUNUP_LIBRARY_TYPE})
add_library(runup::runup ALIAS runup)
target_link_libraries(runup PRIVATE $<BUILD_INTERFACE:runup_objects>)
target_include_directories(runup INTERFACE
  "$<BUILD_INTERFACE:${public_include_folders}>" $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(runup PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS "${PROJECT_SOURCE_DIR}/cmake/runup.map")
target_link_options(runup PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/runup.map")
if(RUNUP_KOKKOS_LINKS_DRIVER) # a login node, where programs are linked, has no driver
  target_link_options(runup INTERFACE LINKER:--allow-shlib-undefined)
endif()

add_subdirectory(fortran)
