# Users' projects that take runup in every supported way, from outside the checkout, and run a job.
if(RUNUP_SANITIZE OR NOT (RUNUP_TEST_FULL OR RUNUP_TEST_GPU_KOKKOS OR RUNUP_LIBRARY_TYPE STREQUAL "STATIC"))
  return()
endif()

if(RUNUP_TEST_FULL)
  # Never built: it puts the consumers into compile_commands.json, for editors and clang-tidy.
  add_library(consumers OBJECT EXCLUDE_FROM_ALL consumer/main.c consumer/main.cpp)
  target_link_libraries(consumers PRIVATE runup_objects)
endif()

string(SHA1 id "${PROJECT_BINARY_DIR}")
string(SUBSTRING ${id} 0 12 id)
set(work /tmp/runup-package-${id})
set(fixture ${RUNUP_TEST_PREFIX}package)

# The consumers use this build's compilers and packages, also where they compile runup themselves.
set(cache "")
if(RUNUP_HAVE_KOKKOS)
  set(Kokkos_DIR "${RUNUP_KOKKOS_FOLDER}")
endif()
foreach(variable CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_PREFIX_PATH MPI_C_COMPILER Kokkos_DIR
    RUNUP_CUDA_INCLUDE_DIR RUNUP_HIP_INCLUDE_DIR RUNUP_HWLOC_INCLUDE_DIR)
  if(${variable})
    string(APPEND cache "set(${variable} [[${${variable}}]] CACHE STRING \"\")\n")
  endif()
endforeach()
string(APPEND cache "set(RUNUP_BACKEND ${RUNUP_DEVICE} CACHE STRING \"\")\n")
foreach(part MPI KOKKOS HWLOC)
  string(APPEND cache "set(RUNUP_WITH_${part} ${RUNUP_HAVE_${part}} CACHE STRING \"\")\n")
endforeach()
if(RUNUP_LIBRARY_TYPE STREQUAL "STATIC")
  string(APPEND cache "set(BUILD_SHARED_LIBS OFF CACHE BOOL \"\")\n")
endif()
file(CONFIGURE OUTPUT cache.cmake CONTENT "${cache}")

find_package(Git QUIET)
find_package(PkgConfig QUIET)
find_program(fortran NAMES ${CMAKE_Fortran_COMPILER} gfortran NO_CACHE)
set(environment WORK=${work} "BUILD=${PROJECT_BINARY_DIR}" "CMAKE=${CMAKE_COMMAND}"
  "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "LIBDIR=${CMAKE_INSTALL_LIBDIR}" "CC=${CMAKE_C_COMPILER}"
  "FC=${fortran}")

function(add_step name)
  add_test(NAME ${fixture}.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/steps.sh" ${ARGN})
  set_tests_properties(${fixture}.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()

add_step(install install)
add_step(clean clean)
set_tests_properties(${fixture}.install PROPERTIES FIXTURES_SETUP ${fixture})
set_tests_properties(${fixture}.clean PROPERTIES FIXTURES_CLEANUP ${fixture})

set(expected "")
foreach(count RANGE 1 ${up_to_two})
  math(EXPR rank "${count} - 1")
  set(device ${rank})
  if(RUNUP_DEVICE STREQUAL "host")
    set(device -1)
  endif()
  list(APPEND expected "rank ${rank} of ${up_to_two} on ${RUNUP_DEVICE} device ${device}\n")
endforeach()

function(add_consumer way language)
  set(name ${way}.${language})
  if(language STREQUAL "Fortran" AND NOT fortran)
    set(missing gfortran)
  elseif(way STREQUAL "fetch" AND NOT GIT_FOUND)
    set(missing git)
  elseif(way STREQUAL "pkg-config" AND NOT PKG_CONFIG_FOUND)
    set(missing pkg-config)
  elseif(way STREQUAL "deb" AND NOT RUNUP_DPKG_SHLIBDEPS)
    set(missing dpkg-dev)
  endif()
  if(DEFINED missing)
    runup_add_skip(package.${name} "this needs ${missing}")
    return()
  endif()
  add_step(${name}.build ${way} ${language})
  runup_add_job(NAME package.${name} RANKS ${up_to_two} SIM EXPECT ${expected}
    COMMAND ${work}/${name}/consumer)
  set_tests_properties(${fixture}.${name}.build PROPERTIES
    FIXTURES_REQUIRED ${fixture} FIXTURES_SETUP ${fixture}.${name})
  set_tests_properties(${fixture}.${name} PROPERTIES FIXTURES_REQUIRED "${fixture};${fixture}.${name}")
  if(way MATCHES "tarball|deb") # CPack stages its files in the build folder
    set_tests_properties(${fixture}.${name}.build PROPERTIES RESOURCE_LOCK ${fixture}.cpack)
  endif()
endfunction()

add_consumer(find C)
add_consumer(find CXX)
add_consumer(pkg-config C)
if(NOT RUNUP_TEST_GPU_KOKKOS) # these would only repeat, slowly, what other builds show
  add_consumer(find Fortran)
  add_consumer(pkg-config Fortran)
  add_consumer(subdirectory C)
  add_consumer(fetch Fortran)
  add_consumer(tarball C)
  add_consumer(deb C)
endif()

set(find_again "${CMAKE_COMMAND}" -S ${work}/consumer -DWAY=find -DLANGUAGE=C
  -DCMAKE_PREFIX_PATH=${work}/moved)
runup_add_job(NAME package.lacks-component NO_LAUNCHER FAILS
  EXPECT "Wanted: +sycl" "back[ \n]+end[ \n]+${RUNUP_DEVICE}"
  COMMAND ${find_again} -B ${work}/lacks-component -DRUNUP_BACKEND=sycl)
set(users_of_prefix ${fixture}.lacks-component)

find_program(other_mpi mpicc.mpich NO_CACHE)
if(RUNUP_TEST_MPI MATCHES "^openmpi" AND other_mpi)
  runup_add_job(NAME package.other-mpi NO_LAUNCHER EXPECT "runup uses another MPI"
    COMMAND ${find_again} -B ${work}/other-mpi -DUSES_MPI=ON -DMPI_C_COMPILER=${other_mpi})
  runup_add_job(NAME package.same-mpi NO_LAUNCHER REJECT "Warning"
    COMMAND ${find_again} -B ${work}/same-mpi -DUSES_MPI=ON -DMPI_C_COMPILER=${MPI_C_COMPILER})
  list(APPEND users_of_prefix ${fixture}.other-mpi ${fixture}.same-mpi)
endif()
if(RUNUP_BUILD_TOOLS)
  runup_add_job(NAME package.command RANKS ${up_to_two} SIM EXPECT ${RUNUP_DEVICE}
    COMMAND ${work}/moved/${CMAKE_INSTALL_BINDIR}/runup doctor)
  list(APPEND users_of_prefix ${fixture}.command)
  if(RUNUP_TEST_GPU_KOKKOS AND RUNUP_HAVE_MPI)
    runup_add_job(NAME package.command-has-kokkos RANKS 2 SIM SHIM EXPECT "from Kokkos"
      COMMAND ${work}/moved/${CMAKE_INSTALL_BINDIR}/runup doctor)
    list(APPEND users_of_prefix ${fixture}.command-has-kokkos)
  endif()
endif()
if(TARGET runup_hook AND TARGET test_print_ranks)
  runup_add_job(NAME package.hook RANKS 2 SIM ENV RUNUP_REPORT=ranks EXPECT "rank 1 on"
    COMMAND sh -c "LD_PRELOAD=$0:$LD_PRELOAD exec \"$1\""
      ${work}/moved/${CMAKE_INSTALL_LIBDIR}/librunup_hook.so $<TARGET_FILE:test_print_ranks>)
  list(APPEND users_of_prefix ${fixture}.hook)
endif()
set_tests_properties(${users_of_prefix} PROPERTIES FIXTURES_REQUIRED ${fixture})
