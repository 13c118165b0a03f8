# The module's source is made and installed in every build, since any compiler may come to need it.

# Its constants are runup.h's enumerations, translated here so that the two cannot drift apart.
set(header "${PROJECT_SOURCE_DIR}/include/runup/runup.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" text)
string(REGEX REPLACE "/\\*([^*]|\\*+[^*/])*\\*+/" "" text "${text}")
string(REGEX MATCHALL "enum[a-z_ ]*{[^}]*}" enumerations "${text}")
set(ENUMERATIONS "")
foreach(enumeration IN LISTS enumerations)
  string(REGEX MATCHALL "RUNUP_[A-Z0-9_]+( = [0-9]+)?" names "${enumeration}")
  list(JOIN names "\n    enumerator :: " names)
  string(APPEND ENUMERATIONS "  enum, bind(c)\n    enumerator :: ${names}\n  end enum\n")
endforeach()

set(source "${CMAKE_CURRENT_BINARY_DIR}/runup.F90")
file(READ runup_c.F90.in C_BINDING)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runup_c.F90.in)
configure_file(runup.F90.in "${source}" @ONLY)
install(FILES "${source}" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/runup")

if(NOT RUNUP_HAVE_FORTRAN)
  return()
endif()

# Static even beside a shared librunup: it holds no state, and its symbols are one compiler's.
set(modules "${CMAKE_CURRENT_BINARY_DIR}/modules")
add_library(runup_fortran STATIC "${source}")
add_library(runup::fortran ALIAS runup_fortran)
set_target_properties(runup_fortran PROPERTIES
  EXPORT_NAME fortran POSITION_INDEPENDENT_CODE ON Fortran_MODULE_DIRECTORY "${modules}")
target_include_directories(runup_fortran PUBLIC
  "$<BUILD_INTERFACE:${modules}>" $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}/runup>)
target_link_libraries(runup_fortran PUBLIC runup)
if(RUNUP_WERROR AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  target_compile_options(runup_fortran PRIVATE -std=f2008 -Wall -Wextra -Werror)
endif()

install(TARGETS runup_fortran EXPORT runup_fortran)
install(DIRECTORY "${modules}/" DESTINATION "${CMAKE_INSTALL_LIBDIR}/runup")
install(EXPORT runup_fortran NAMESPACE runup:: FILE runupFortranTargets.cmake
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/runup")
