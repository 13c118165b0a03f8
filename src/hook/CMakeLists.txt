# A static MPI cannot be wrapped from outside, and may not link into a shared library at all.
if(NOT RUNUP_HAVE_MPI OR MPI_C_LIBRARIES MATCHES "libmpi[^/;]*[.]a(;|$)")
  return()
endif()

# Loading one Kokkos into a program that has another would mix the two.
add_library(runup_hook SHARED hook.c late_mask.c)
add_library(runup::hook ALIAS runup_hook)
runup_embed_without_kokkos(runup_hook)
set_target_properties(runup_hook PROPERTIES
  EXPORT_NAME hook
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/hook.map"
  INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(runup_hook PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hook.map")
# A Fortran program names none of its symbols, and may name MPI first.
target_link_options(runup_hook INTERFACE
  "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:runup::hook>,--pop-state")
install(TARGETS runup_hook EXPORT runup)
