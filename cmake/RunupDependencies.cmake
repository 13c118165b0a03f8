# Turns the options into facts, or stops with the reason:
#   RUNUP_DEVICE            host, or one of RUNUP_GPU_BACKENDS
#   RUNUP_HAVE_MPI          with the target MPI::MPI_C
#   RUNUP_HAVE_HWLOC        with runup_dep::hwloc
#   RUNUP_HAVE_KOKKOS       with Kokkos::kokkos, Kokkos_VERSION and RUNUP_KOKKOS_DEVICE
#                           (host, cuda, hip, or another back end of Kokkos such as sycl)
#   RUNUP_HAVE_FORTRAN      with that language enabled
#   RUNUP_HAVE_PYTHON       with Python3_EXECUTABLE
#   RUNUP_HAVE_MAN          with RUNUP_LOWDOWN, which makes manual pages
#   RUNUP_LIBRARY_TYPE      SHARED or STATIC
#   runup_device_headers    the vendor's headers; runup_dep::${RUNUP_DEVICE} adds its library
#   RUNUP_KOKKOS_LINKS_DRIVER  a program with this Kokkos cannot be loaded where there is no GPU driver
include(RunupKokkos)
include(RunupLinkLine)
include(RunupParent)

function(runup_settle name found remedy)
  if(RUNUP_WITH_${name} STREQUAL "ON" AND NOT found)
    message(FATAL_ERROR "RUNUP_WITH_${name} is ON, but it was not found. ${remedy}")
  endif()
  if(found AND NOT RUNUP_WITH_${name} STREQUAL "OFF")
    set(RUNUP_HAVE_${name} ON PARENT_SCOPE)
  else()
    set(RUNUP_HAVE_${name} OFF PARENT_SCOPE)
  endif()
endfunction()

find_package(Threads REQUIRED)

if(RUNUP_WITH_MPI)
  runup_follow_parents_mpi()
  find_package(MPI QUIET COMPONENTS C)
endif()
runup_settle(MPI "${MPI_C_FOUND}" "Set MPI_C_COMPILER to your mpicc, or install libopenmpi-dev.")

if(RUNUP_WITH_HWLOC)
  runup_find_package(hwloc HWLOC)
endif()
if(RUNUP_HWLOC_FOUND)
  file(STRINGS "${RUNUP_HWLOC_INCLUDE_DIR}/hwloc.h" hwloc_api REGEX "^#define HWLOC_API_VERSION ")
  string(REGEX MATCH "0x[0-9a-fA-F]+" hwloc_api "${hwloc_api}")
  if(hwloc_api STRLESS 0x00020100)
    message(WARNING "The hwloc in ${RUNUP_HWLOC_INCLUDE_DIR} is too old: runup needs 2.1 or later.")
    set(RUNUP_HWLOC_FOUND OFF)
  endif()
endif()
runup_settle(HWLOC "${RUNUP_HWLOC_FOUND}"
  "Set HWLOC_ROOT to hwloc 2.1 or later, or install libhwloc-dev.")

if(RUNUP_BUILD_TOOLS)
  runup_find_package(jansson JANSSON)
  if(NOT RUNUP_JANSSON_FOUND)
    message(FATAL_ERROR "The runup command needs Jansson. Set JANSSON_ROOT, install libjansson-dev, "
      "or build the library alone with -DRUNUP_BUILD_TOOLS=OFF.")
  endif()
endif()

# A parent project that has not enabled Fortran has no use for the module.
if(RUNUP_WITH_FORTRAN STREQUAL "ON" OR (RUNUP_WITH_FORTRAN AND PROJECT_IS_TOP_LEVEL))
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()
runup_settle(FORTRAN "${CMAKE_Fortran_COMPILER_LOADED}"
  "Set CMAKE_Fortran_COMPILER, or install gfortran.")

# Kokkos
set(kokkos_found OFF)
set(parent_has_kokkos OFF)
if(TARGET Kokkos::kokkos)
  set(parent_has_kokkos ON)
endif()
if(RUNUP_WITH_KOKKOS)
  runup_locate_kokkos(RUNUP_KOKKOS_FOLDER)
  if(RUNUP_KOKKOS_FOLDER OR TARGET Kokkos::kokkos)
    set(kokkos_found ON)
  endif()
endif()
runup_settle(KOKKOS ${kokkos_found} "Set Kokkos_ROOT, or install libtrilinos-kokkos-dev.")

set(RUNUP_KOKKOS_DEVICE host)
set(static_kokkos OFF)
if(RUNUP_HAVE_KOKKOS)
  enable_language(CXX)
  runup_load_kokkos("${RUNUP_KOKKOS_FOLDER}")
  if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Kokkos ${Kokkos_VERSION} is too old: runup needs 3.4 or later. "
      "Set Kokkos_ROOT to a newer one, or use -DRUNUP_WITH_KOKKOS=OFF.")
  endif()
  if(Kokkos_COMPILE_LANGUAGE MATCHES "^(CUDA|HIP)$")
    enable_language(${Kokkos_COMPILE_LANGUAGE})
  endif()
  runup_kokkos_device(RUNUP_KOKKOS_DEVICE)
  foreach(core Kokkos::kokkos Kokkos::kokkoscore kokkoscore trilinos_kokkoscore)
    if(TARGET ${core})
      get_target_property(type ${core} TYPE)
      if(type STREQUAL "STATIC_LIBRARY")
        set(static_kokkos ON)
      endif()
    endif()
  endforeach()
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  runup_compare_with_parent(${parent_has_kokkos})
endif()

# Shared or static. BUILD_SHARED_LIBS is only read: a cached default would reach a parent project.
if(BUILD_SHARED_LIBS AND static_kokkos)
  message(FATAL_ERROR "This Kokkos is a static library: a shared librunup would start one copy of it "
    "and the program would use another. Use -DBUILD_SHARED_LIBS=OFF, a shared Kokkos, or "
    "-DRUNUP_WITH_KOKKOS=OFF.")
elseif(static_kokkos OR (DEFINED BUILD_SHARED_LIBS AND NOT BUILD_SHARED_LIBS))
  set(RUNUP_LIBRARY_TYPE STATIC)
else()
  set(RUNUP_LIBRARY_TYPE SHARED)
endif()

# A parent project gets these two only if it asks.
set(python_found OFF)
if(RUNUP_WITH_PYTHON STREQUAL "ON" AND RUNUP_LIBRARY_TYPE STREQUAL "STATIC")
  message(FATAL_ERROR "RUNUP_WITH_PYTHON is ON, but Python cannot load a static librunup. "
    "Use -DBUILD_SHARED_LIBS=ON, with a shared Kokkos or -DRUNUP_WITH_KOKKOS=OFF.")
elseif(RUNUP_WITH_PYTHON STREQUAL "ON"
    OR (RUNUP_WITH_PYTHON AND PROJECT_IS_TOP_LEVEL AND RUNUP_LIBRARY_TYPE STREQUAL "SHARED"))
  find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
  set(python_found ${Python3_Interpreter_FOUND})
endif()
runup_settle(PYTHON "${python_found}" "Set Python3_EXECUTABLE to Python 3.9 or later, or install python3.")

if(RUNUP_WITH_MAN STREQUAL "ON" OR (RUNUP_WITH_MAN AND PROJECT_IS_TOP_LEVEL))
  find_program(RUNUP_LOWDOWN lowdown)
  mark_as_advanced(RUNUP_LOWDOWN)
endif()
runup_settle(MAN "${RUNUP_LOWDOWN}" "The manual pages need lowdown: install it, or set RUNUP_LOWDOWN.")

# The device back end. One that only Kokkos can drive is left to it by `host`. So is SYCL, which runs
# on any vendor's GPUs, unless the user names its vendor or no earlier vendor's runtime is there.
set(RUNUP_DEVICE ${RUNUP_BACKEND})
set(likely_backend "")
foreach(backend IN LISTS RUNUP_GPU_BACKENDS)
  if(RUNUP_KOKKOS_DEVICE STREQUAL "${runup_${backend}_KOKKOS}")
    set(likely_backend ${backend})
  endif()
endforeach()
if(likely_backend AND RUNUP_BACKEND STREQUAL "auto")
  runup_first_backend_found(RUNUP_DEVICE)
  if(NOT RUNUP_DEVICE STREQUAL likely_backend)
    set(RUNUP_DEVICE host)
  endif()
elseif(NOT RUNUP_KOKKOS_DEVICE STREQUAL "host" AND NOT RUNUP_BACKEND STREQUAL "${likely_backend}")
  set(RUNUP_DEVICE host)
  if(RUNUP_KOKKOS_DEVICE IN_LIST RUNUP_GPU_BACKENDS)
    set(RUNUP_DEVICE ${RUNUP_KOKKOS_DEVICE})
  endif()
  if(NOT RUNUP_BACKEND MATCHES "^(auto|${RUNUP_DEVICE})$")
    message(FATAL_ERROR "RUNUP_BACKEND is ${RUNUP_BACKEND}, but Kokkos was built for "
      "${RUNUP_KOKKOS_DEVICE}. Use -DRUNUP_BACKEND=${RUNUP_DEVICE}, another Kokkos_ROOT, or "
      "-DRUNUP_WITH_KOKKOS=OFF.")
  endif()
endif()

set(RUNUP_KOKKOS_LINKS_DRIVER ${runup_${RUNUP_KOKKOS_DEVICE}_KOKKOS_LINKS_DRIVER})

add_library(runup_device_headers INTERFACE)
set(RUNUP_DEVICE_LIBRARY "")
set(RUNUP_BACKEND_MACROS "")
foreach(backend IN LISTS RUNUP_GPU_BACKENDS)
  string(TOUPPER ${backend} BACKEND)
  string(MAKE_C_IDENTIFIER ${BACKEND} BACKEND)
  set(RUNUP_HAVE_${BACKEND} 0)
  if(RUNUP_DEVICE MATCHES "^(auto|${backend})$")
    cmake_language(CALL runup_find_${BACKEND})
    if(RUNUP_${BACKEND}_FOUND)
      set(RUNUP_DEVICE ${backend})
      set(RUNUP_DEVICE_LIBRARY "${RUNUP_${BACKEND}_LIBRARY}")
      set(RUNUP_HAVE_${BACKEND} 1)
      target_include_directories(runup_device_headers SYSTEM INTERFACE "${RUNUP_${BACKEND}_INCLUDE_DIR}")
      target_compile_definitions(runup_device_headers INTERFACE ${runup_${backend}_DEFINITIONS})
    elseif(RUNUP_DEVICE STREQUAL backend)
      message(FATAL_ERROR "The ${backend} back end needs ${runup_${backend}_MISSING}")
    endif()
  endif()
  string(APPEND RUNUP_BACKEND_MACROS "#define RUNUP_HAVE_${BACKEND} ${RUNUP_HAVE_${BACKEND}}\n")
endforeach()
if(RUNUP_DEVICE STREQUAL "auto")
  set(RUNUP_DEVICE host)
endif()

# Once a GPU language is enabled, CMake leaves its toolkit out of run paths by itself.
cmake_path(GET RUNUP_DEVICE_LIBRARY PARENT_PATH folder)
if(folder AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  list(APPEND CMAKE_BUILD_RPATH "${folder}")
endif()

# A static MPI cannot be wrapped from outside, and may not link into a shared library at all.
set(RUNUP_CAN_WRAP_MPI ${RUNUP_HAVE_MPI})
if(MPI_C_LIBRARIES MATCHES "libmpi[^/;]*[.]a(;|$)")
  set(RUNUP_CAN_WRAP_MPI OFF)
endif()
set(RUNUP_HAVE_STAGING ${RUNUP_CAN_WRAP_MPI})
if(RUNUP_DEVICE STREQUAL "host")
  set(RUNUP_HAVE_STAGING OFF)
endif()
