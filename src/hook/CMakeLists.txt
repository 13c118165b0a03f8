if(NOT RUNUP_CAN_WRAP_MPI)
  return()
endif()

# runup_add_hook(name map source...) makes runup::<name>: the hook, and these sources. `map` is the
# linker's list of what it exports.
function(runup_add_hook name map)
  set(target runup_${name})
  add_library(${target} SHARED ${ARGN}
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hook.c" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/late_mask.c")
  if(RUNUP_HAVE_OPENACC)
    target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/acc_init.c")
  endif()
  add_library(runup::${name} ALIAS ${target})
  # Loading one Kokkos into a program that has another would mix the two.
  runup_embed_without_kokkos(${target}
    comm/mpi comm/mpi_messages comm/mpi_transfer api/mpi_fortran api/mpi_functions)
  target_link_libraries(${target} PRIVATE runup_hidden_calls)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    LINK_DEPENDS "${map}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${map}")
  # A Fortran program names none of its symbols, and may name MPI first.
  target_link_options(${target} INTERFACE
    "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:runup::${name}>,--pop-state")
  install(TARGETS ${target} EXPORT runup)
endfunction()

runup_add_hook(hook "${CMAKE_CURRENT_SOURCE_DIR}/hook.map")
