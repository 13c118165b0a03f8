# Install rules, find_package(runup) and runup.pc. Every path inside the prefix is relative.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/runup")

# What a static librunup needs after it: the very libraries that it was compiled against.
runup_link_line(needs runup_objects)
if(RUNUP_HAVE_KOKKOS)
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  runup_link_line(needs ${needs} ${cxx_runtime})
endif()
if(RUNUP_LIBRARY_TYPE STREQUAL "STATIC")
  target_link_libraries(runup INTERFACE "$<INSTALL_INTERFACE:${needs}>")
endif()

install(TARGETS runup EXPORT runup)
install(EXPORT runup NAMESPACE runup:: FILE runupTargets.cmake DESTINATION "${package_folder}")

set(headers include/runup/runup.h "${PROJECT_BINARY_DIR}/include/runup/runup_config.h")
if(RUNUP_HAVE_MPI)
  list(APPEND headers include/runup/runup_mpi.h)
endif()
if(RUNUP_HAVE_KOKKOS)
  list(APPEND headers backends/runtime/include/runup/runup_kokkos.hpp)
endif()
install(FILES ${headers} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/runup")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/runup")

if(RUNUP_BUILD_TOOLS)
  file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_property(TARGET runup_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  set_property(TARGET runup_cli PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS runup_cli)
endif()

configure_file(cmake/runupConfig.cmake.in runupConfig.cmake @ONLY)
write_basic_package_version_file(runupConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/runupConfig.cmake" "${PROJECT_BINARY_DIR}/runupConfigVersion.cmake"
  DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN needs " " pc_needs)
if(RUNUP_LIBRARY_TYPE STREQUAL "SHARED")
  set(pc_needs "")
endif()
configure_file(cmake/runup.pc.in runup.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/runup.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
