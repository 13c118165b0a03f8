# Install rules, find_package(runup) and runup.pc. Paths inside the prefix are relative, so it can be
# moved; the libraries that runup was compiled against are named where they lie.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/runup")

# A static librunup brings all that it needs, so that a C or Fortran project need not enable C++.
runup_link_line(needs runup_objects)
set(cxx_runtime "")
if(RUNUP_HAVE_KOKKOS)
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  runup_link_line(needs ${needs} ${cxx_runtime})
endif()
if(RUNUP_LIBRARY_TYPE STREQUAL "STATIC")
  target_link_libraries(runup INTERFACE
    "$<BUILD_INTERFACE:${cxx_runtime}>" "$<INSTALL_INTERFACE:${needs}>")
  target_link_directories(runup INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}>)
endif()

# The loader must find those libraries again, but never the toolkit's stub of the CUDA driver.
function(runup_run_path result)
  set(folders "")
  foreach(library IN LISTS ARGN)
    cmake_path(GET library PARENT_PATH folder)
    if(library MATCHES "^/.*\\.so" AND NOT folder MATCHES "/stubs$"
        AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND folders "${folder}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES folders)
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()

runup_run_path(run_path ${needs})
set_property(TARGET runup APPEND PROPERTY INSTALL_RPATH $ORIGIN ${run_path})
foreach(hook runup_hook runup_staging)
  if(TARGET ${hook})
    set_property(TARGET ${hook} APPEND PROPERTY INSTALL_RPATH ${run_path})
  endif()
endforeach()
install(TARGETS runup EXPORT runup)

if(RUNUP_BUILD_TOOLS)
  file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  runup_run_path(tool_path ${needs} "${RUNUP_JANSSON_LIBRARY}")
  foreach(command runup_cli runup_cli_kokkos)
    if(TARGET ${command})
      set_property(TARGET ${command} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}" ${tool_path})
      install(TARGETS ${command})
    endif()
  endforeach()
endif()

set(headers include/runup/runup.h include/runup/runup.hpp include/runup/runup_kokkos_bridge.h
  "${PROJECT_BINARY_DIR}/include/runup/runup_config.h")
if(RUNUP_HAVE_MPI)
  list(APPEND headers include/runup/runup_mpi.h)
endif()
install(FILES ${headers} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/runup")
install(DIRECTORY backends/runtime/include/runup DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/runup")

# The same answers for a parent project as for find_package.
set(runup_BACKEND ${RUNUP_DEVICE} CACHE INTERNAL "")
foreach(part MPI KOKKOS HWLOC OPENACC OPENMP STAGING)
  set(runup_HAVE_${part} ${RUNUP_HAVE_${part}} CACHE INTERNAL "")
endforeach()

install(EXPORT runup NAMESPACE runup:: FILE runupTargets.cmake DESTINATION "${package_folder}")
configure_package_config_file(cmake/runupConfig.cmake.in package/runupConfig.cmake
  INSTALL_DESTINATION "${package_folder}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/runupConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/runupConfig.cmake"
  "${PROJECT_BINARY_DIR}/package/runupConfigVersion.cmake" cmake/RunupKokkos.cmake
  DESTINATION "${package_folder}")

file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(pc_needs "")
if(RUNUP_LIBRARY_TYPE STREQUAL "STATIC")
  list(TRANSFORM run_path PREPEND -Wl,-rpath, OUTPUT_VARIABLE pc_needs)
  list(APPEND pc_needs ${needs})
endif()
if(RUNUP_KOKKOS_LINKS_DRIVER)
  list(APPEND pc_needs -Wl,--allow-shlib-undefined)
endif()
list(JOIN pc_needs " " pc_needs)
set(pc_files runup.pc)
if(RUNUP_HAVE_FORTRAN)
  list(APPEND pc_files runup-fortran.pc)
endif()
if(RUNUP_HAVE_STAGING)
  list(APPEND pc_files runup-gpu-aware-mpi.pc)
endif()
foreach(file IN LISTS pc_files)
  configure_file(cmake/${file}.in package/${file} @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/${file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()
