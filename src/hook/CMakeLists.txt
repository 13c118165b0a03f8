# A static MPI cannot be wrapped from outside, and may not link into a shared library at all.
if(NOT RUNUP_HAVE_MPI OR MPI_C_LIBRARIES MATCHES "libmpi[^/;]*[.]a(;|$)")
  return()
endif()

# The hook has a hidden copy of the library, without Kokkos: loading one Kokkos into a program that
# has another would mix the two. It is thus a single file, in static builds too.
add_library(runup_hook SHARED hook.c ../../backends/runtime/no_kokkos.c
  "$<FILTER:$<TARGET_OBJECTS:runup_objects>,EXCLUDE,/runtime/(no_)?kokkos[.][^/]*$>")
add_library(runup::hook ALIAS runup_hook)
add_dependencies(runup_hook runup_objects)
target_include_directories(runup_hook PRIVATE $<TARGET_PROPERTY:runup_objects,INCLUDE_DIRECTORIES>)
get_target_property(libraries runup_objects LINK_LIBRARIES)
list(FILTER libraries EXCLUDE REGEX "Kokkos::")
target_link_libraries(runup_hook PRIVATE ${libraries})
set_target_properties(runup_hook PROPERTIES
  EXPORT_NAME hook
  LINKER_LANGUAGE C
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/hook.map"
  INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(runup_hook PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hook.map")
# A Fortran program names none of its symbols, and may name MPI first.
target_link_options(runup_hook INTERFACE
  "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:runup::hook>,--pop-state")
install(TARGETS runup_hook EXPORT runup)
