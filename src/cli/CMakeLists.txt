file(GLOB sources CONFIGURE_DEPENDS *.c)

function(runup_add_command target file_name)
  add_executable(${target} ${sources})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PRIVATE runup_dep::jansson)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file_name}
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endfunction()

runup_add_command(runup_cli runup)
set(linked_to_library runup_cli)

# A CUDA Kokkos links the driver, and a program that has it cannot be loaded on a login node. So the
# command is built without Kokkos, and `doctor` becomes a second program where there is a driver.
if(RUNUP_KOKKOS_DEVICE STREQUAL "cuda")
  runup_add_command(runup_cli_kokkos runup-with-kokkos)
  set(linked_to_library runup_cli_kokkos)
  runup_embed_without_kokkos(runup_cli)
  target_compile_definitions(runup_cli PRIVATE
    "KOKKOS_COMMAND=\"$<TARGET_FILE_NAME:runup_cli_kokkos>\"")
  add_dependencies(runup_cli runup_cli_kokkos)
endif()

target_sources(${linked_to_library} PRIVATE ../util/text.c)
target_link_libraries(${linked_to_library} PRIVATE runup)
