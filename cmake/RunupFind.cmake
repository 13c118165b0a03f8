# Searches for the C libraries. Each sets RUNUP_<NAME>_FOUND and makes the target runup_dep::<name>.
include_guard(GLOBAL)

# runup_find_library(name header library [prefix...])
# The library is looked for beside the header first, so that two installations are not mixed.
function(runup_find_library name header library)
  string(TOUPPER ${name} NAME)
  string(MAKE_C_IDENTIFIER ${NAME} NAME)
  find_path(RUNUP_${NAME}_INCLUDE_DIR ${header}
    HINTS ${ARGN} ${${NAME}_ROOT} ENV ${NAME}_ROOT ENV CPATH ENV C_INCLUDE_PATH
    PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
  if(RUNUP_${NAME}_INCLUDE_DIR)
    cmake_path(GET RUNUP_${NAME}_INCLUDE_DIR PARENT_PATH prefix)
    find_library(RUNUP_${NAME}_LIBRARY ${library} NO_DEFAULT_PATH
      HINTS "${prefix}" PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib)
    find_library(RUNUP_${NAME}_LIBRARY ${library} HINTS ENV LIBRARY_PATH)
  endif()
  mark_as_advanced(RUNUP_${NAME}_INCLUDE_DIR RUNUP_${NAME}_LIBRARY)
  if(NOT RUNUP_${NAME}_INCLUDE_DIR OR NOT RUNUP_${NAME}_LIBRARY)
    set(RUNUP_${NAME}_FOUND OFF PARENT_SCOPE)
    return()
  endif()
  set(RUNUP_${NAME}_FOUND ON PARENT_SCOPE)
  if(NOT TARGET runup_dep::${name})
    add_library(runup_dep::${name} UNKNOWN IMPORTED)
    set_target_properties(runup_dep::${name} PROPERTIES
      IMPORTED_LOCATION "${RUNUP_${NAME}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${RUNUP_${NAME}_INCLUDE_DIR}")
  endif()
endfunction()

# For hwloc and Jansson, whose cluster modules may set nothing but PKG_CONFIG_PATH.
macro(runup_find_package name NAME)
  find_package(PkgConfig QUIET)
  set(pkg_config_prefix "")
  if(PKG_CONFIG_FOUND)
    pkg_get_variable(pkg_config_prefix ${name} prefix)
  endif()
  runup_find_library(${name} ${name}.h ${name} ${${NAME}_ROOT} $ENV{${NAME}_ROOT} ${${name}_ROOT}
    $ENV{${name}_ROOT} ${pkg_config_prefix})
endmacro()
