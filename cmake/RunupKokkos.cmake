# Gives a sound Kokkos::kokkos, also from Debian's packages, whose CMake files are faulty.
include_guard(GLOBAL)

# Finds the folder of KokkosConfig.cmake without loading it, since loading needs a C++ compiler and
# can be fatal. No Kokkos has this version, so CMake only lists the candidates, best first.
function(runup_locate_kokkos result)
  set(runup_kokkos_probe_ROOT ${Kokkos_DIR} ${Kokkos_ROOT} ${KOKKOS_ROOT} $ENV{Kokkos_ROOT}
    $ENV{KOKKOS_ROOT} $ENV{Kokkos_DIR})
  find_package(runup_kokkos_probe 9999 EXACT QUIET CONFIG NAMES Kokkos)
  unset(runup_kokkos_probe_DIR CACHE)
  set(${result} "" PARENT_SCOPE)
  if(runup_kokkos_probe_CONSIDERED_CONFIGS AND NOT CMAKE_DISABLE_FIND_PACKAGE_Kokkos)
    list(GET runup_kokkos_probe_CONSIDERED_CONFIGS 0 config)
    cmake_path(GET config PARENT_PATH folder)
    file(REAL_PATH "${folder}" folder)
    set(${result} "${folder}" PARENT_SCOPE)
  endif()
endfunction()

# Debian's Kokkos 5 lists static libraries that it does not ship, and its package file stops there.
function(_runup_kokkos_lacks_archives folder result)
  set(${result} OFF PARENT_SCOPE)
  if(EXISTS "${folder}/KokkosTargets-none.cmake")
    file(READ "${folder}/KokkosTargets-none.cmake" targets)
    string(REGEX MATCHALL "libkokkos[a-z]+\\.a" archives "${targets}")
    foreach(archive IN LISTS archives)
      if(NOT EXISTS "${folder}/../../${archive}")
        set(${result} ON PARENT_SCOPE)
      endif()
    endforeach()
  endif()
endfunction()

function(_runup_import_shipped_kokkos folder)
  cmake_path(SET lib NORMALIZE "${folder}/../..")
  find_path(headers Kokkos_Core.hpp NO_CACHE REQUIRED NO_DEFAULT_PATH
    HINTS "${lib}.." "${lib}../.." PATH_SUFFIXES include/kokkos include)
  add_library(Kokkos::kokkos SHARED IMPORTED)
  include("${folder}/KokkosConfigCommon.cmake")
  set_target_properties(Kokkos::kokkos PROPERTIES
    IMPORTED_LOCATION "${lib}libkokkoscore.so"
    INTERFACE_INCLUDE_DIRECTORIES "${headers}"
    INTERFACE_COMPILE_FEATURES cxx_std_${Kokkos_CXX_STANDARD}
    INTERFACE_LINK_LIBRARIES "${lib}libkokkoscontainers.so;${CMAKE_DL_LIBS}")
  if("OPENMP" IN_LIST Kokkos_DEVICES)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    target_link_libraries(Kokkos::kokkos INTERFACE OpenMP::OpenMP_CXX)
  endif()
  include("${folder}/KokkosConfigVersion.cmake")
  set(Kokkos_VERSION ${PACKAGE_VERSION} PARENT_SCOPE)
  set(Kokkos_DEVICES ${Kokkos_DEVICES} PARENT_SCOPE)
endfunction()

# Debian's Kokkos 3.4 names an include folder that does not exist; its variable has the right one.
function(_runup_mend_kokkos_includes)
  get_target_property(imported Kokkos::kokkos IMPORTED)
  get_target_property(folders Kokkos::kokkos INTERFACE_INCLUDE_DIRECTORIES)
  if(imported AND Kokkos_INCLUDE_DIRS AND NOT EXISTS "${folders}/Kokkos_Core.hpp")
    set_property(TARGET Kokkos::kokkos PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${Kokkos_INCLUDE_DIRS})
  endif()
endfunction()

# Loads the Kokkos in `folder`, unless the project has a Kokkos::kokkos already. C++ must be enabled.
# Sets Kokkos_VERSION, Kokkos_DEVICES and Kokkos_COMPILE_LANGUAGE where the package gives them.
function(runup_load_kokkos folder)
  if(NOT TARGET Kokkos::kokkos)
    set(CMAKE_CXX_EXTENSIONS OFF) # otherwise Kokkos forces this into the whole project's cache
    set(Kokkos_FIND_QUIETLY ON)
    _runup_kokkos_lacks_archives("${folder}" lacks_archives)
    if(lacks_archives)
      _runup_import_shipped_kokkos("${folder}")
    else()
      set(Kokkos_DIR "${folder}")
      find_package(Kokkos REQUIRED QUIET CONFIG)
    endif()
  endif()
  _runup_mend_kokkos_includes()
  if(NOT Kokkos_VERSION) # the variable stays in the folder that built or found Kokkos
    get_target_property(folder Kokkos::kokkos SOURCE_DIR)
    get_directory_property(Kokkos_VERSION DIRECTORY "${folder}" DEFINITION Kokkos_VERSION)
  endif()
  foreach(variable Kokkos_VERSION Kokkos_DEVICES Kokkos_COMPILE_LANGUAGE)
    set(${variable} "${${variable}}" PARENT_SCOPE)
  endforeach()
endfunction()

# The back end of Kokkos::kokkos in lower case, or `host`. Its package's variables may be out of
# scope, so the header of an installed Kokkos counts too. One that is being built has its options.
function(runup_kokkos_device result)
  set(defined "")
  get_property(folders TARGET Kokkos::kokkos PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  unset(header)
  find_file(header KokkosCore_config.h NO_CACHE NO_DEFAULT_PATH PATHS ${folders})
  if(header)
    file(STRINGS "${header}" defined REGEX "^#define KOKKOS_ENABLE_[A-Z]+$")
  endif()
  set(${result} host PARENT_SCOPE)
  foreach(device CUDA HIP SYCL OPENMPTARGET OPENACC)
    if(device IN_LIST Kokkos_DEVICES OR "#define KOKKOS_ENABLE_${device}" IN_LIST defined
        OR (NOT Kokkos_DEVICES AND Kokkos_ENABLE_${device}))
      string(TOLOWER ${device} device)
      set(${result} ${device} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
