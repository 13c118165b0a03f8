configure_file("${PROJECT_SOURCE_DIR}/cmake/runup_config.h.in"
  "${PROJECT_BINARY_DIR}/include/runup/runup_config.h")

set(public_include_folders "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")
if(RUNUP_HAVE_KOKKOS)
  list(APPEND public_include_folders "${PROJECT_SOURCE_DIR}/backends/runtime/include")
endif()

# Every folder adds its sources here. Unit tests link this, to reach the internal functions.
add_library(runup_objects OBJECT)
set_target_properties(runup_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(runup_objects PUBLIC
  ${public_include_folders} "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/backends")
target_compile_definitions(runup_objects PRIVATE
  "RUNUP_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\"")
target_link_libraries(runup_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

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
if(RUNUP_KOKKOS_DEVICE STREQUAL "cuda") # it needs the driver, which a login node lacks
  target_link_options(runup INTERFACE LINKER:--allow-shlib-undefined)
endif()

add_subdirectory(util)
add_subdirectory(launcher)
add_subdirectory(startup)
add_subdirectory(placement)
add_subdirectory(check)
add_subdirectory(network)
add_subdirectory(report)
add_subdirectory(fortran)
