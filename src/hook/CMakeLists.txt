if(NOT RUNUP_CAN_WRAP_MPI)
  return()
endif()

# An install folder, relative or absolute, as the exported targets must name it.
function(runup_installed_path result folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "/@prefix@")
  string(REPLACE "/@prefix@" "$<INSTALL_PREFIX>" folder "${folder}")
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

# A Fortran program names none of the library's symbols, and may name MPI first. The option holds a path,
# since a program in a subfolder may not see the imported target.
function(runup_keep_linked target)
  runup_installed_path(folder "${CMAKE_INSTALL_LIBDIR}")
  set(file "$<BUILD_INTERFACE:$<TARGET_FILE:${target}>>$<INSTALL_INTERFACE:${folder}/lib${target}.so>")
  target_link_options(${target} INTERFACE "LINKER:--push-state,--no-as-needed,${file},--pop-state")
endfunction()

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
  runup_keep_linked(${target})
  install(TARGETS ${target} EXPORT runup)
endfunction()

runup_add_hook(hook "${CMAKE_CURRENT_SOURCE_DIR}/hook.map")
