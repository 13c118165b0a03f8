# Users' projects that take runup in every supported way, from outside the checkout, and run a job.
set(tries_every_way OFF)
if(RUNUP_TEST_FULL OR RUNUP_TEST_GPU_KOKKOS OR RUNUP_LIBRARY_TYPE STREQUAL "STATIC")
  set(tries_every_way ON)
endif()
set(brings_own_kokkos OFF)
if(NOT RUNUP_HAVE_KOKKOS AND NOT RUNUP_TEST_SMOKE AND RUNUP_TEST_MPI STREQUAL "mpich")
  set(brings_own_kokkos ON)
endif()
if(RUNUP_SANITIZE OR NOT (tries_every_way OR brings_own_kokkos))
  return()
endif()

if(RUNUP_TEST_FULL)
  # Never built: it puts the consumers into compile_commands.json, for editors and clang-tidy.
  add_library(consumers OBJECT EXCLUDE_FROM_ALL consumer/main.c consumer/main.cpp)
  target_link_libraries(consumers PRIVATE runup_objects)
  if(TARGET runup_gpu_aware_mpi AND RUNUP_DEVICE STREQUAL "cuda")
    target_sources(consumers PRIVATE consumer/subfolder/main.c)
    target_link_libraries(consumers PRIVATE runup::gpu_aware_mpi MPI::MPI_C)
  endif()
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
set(steps "${CMAKE_CURRENT_SOURCE_DIR}/steps.sh")
set(step_defaults NO_LAUNCHER TIMEOUT 900
  ENV WORK=${work} "BUILD=${PROJECT_BINARY_DIR}" "CMAKE=${CMAKE_COMMAND}"
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "LIBDIR=${CMAKE_INSTALL_LIBDIR}" "CC=${CMAKE_C_COMPILER}"
    "FC=${fortran}")

runup_add_job(NAME package.install ${step_defaults} PROPERTY FIXTURES_SETUP ${fixture}
  COMMAND ${steps} install)
runup_add_job(NAME package.clean ${step_defaults} PROPERTY FIXTURES_CLEANUP ${fixture}
  COMMAND ${steps} clean)
set(after_install PROPERTY FIXTURES_REQUIRED ${fixture})

if(brings_own_kokkos)
  include(own_kokkos.cmake)
endif()
if(NOT tries_every_way)
  return()
endif()

set(expected "")
foreach(count RANGE 1 ${up_to_two})
  math(EXPR rank "${count} - 1")
  set(device ${rank})
  if(RUNUP_DEVICE STREQUAL "host")
    set(device -1)
  endif()
  list(APPEND expected "rank ${rank} of ${up_to_two} on ${RUNUP_DEVICE} device ${device}\n")
endforeach()

# Each consumer is <way>.<language>. One job builds it, and another runs it.
set(consumers find.C find.CXX pkg-config.C)
if(NOT RUNUP_TEST_GPU_KOKKOS) # these would only repeat, slowly, what other builds show
  list(APPEND consumers find.Fortran pkg-config.Fortran subdirectory.C fetch.Fortran tarball.C deb.C)
endif()
foreach(consumer IN LISTS consumers)
  string(REGEX MATCH "^[^.]+" way ${consumer})
  string(REGEX MATCH "[^.]+$" language ${consumer})
  set(missing "")
  if(language STREQUAL "Fortran" AND NOT fortran)
    set(missing gfortran)
  elseif(way STREQUAL "fetch" AND NOT GIT_FOUND)
    set(missing git)
  elseif(way STREQUAL "pkg-config" AND NOT PKG_CONFIG_FOUND)
    set(missing pkg-config)
  elseif(way STREQUAL "deb" AND NOT RUNUP_DPKG_SHLIBDEPS)
    set(missing dpkg-dev)
  endif()
  if(missing)
    runup_add_skip(package.${consumer} "this needs ${missing}")
    continue()
  endif()
  set(lock "")
  if(way MATCHES "tarball|deb") # CPack stages its files in the build folder
    set(lock PROPERTY RESOURCE_LOCK ${fixture}.cpack)
  endif()
  runup_add_job(NAME package.${consumer}.build ${step_defaults} ${after_install} ${lock}
    PROPERTY FIXTURES_SETUP ${fixture}.${consumer} COMMAND ${steps} ${way} ${language})
  runup_add_job(NAME package.${consumer} RANKS ${up_to_two} SIM EXPECT ${expected}
    PROPERTY FIXTURES_REQUIRED ${fixture} ${fixture}.${consumer} COMMAND ${work}/${consumer}/consumer)
endforeach()

set(find_again "${CMAKE_COMMAND}" -S ${work}/consumer -DWAY=find -DLANGUAGE=C
  -DCMAKE_PREFIX_PATH=${work}/moved)
runup_add_job(NAME package.lacks-component ${after_install} NO_LAUNCHER FAILS
  EXPECT "Wanted: +sycl" "back[ \n]+end[ \n]+${RUNUP_DEVICE}"
  COMMAND ${find_again} -B ${work}/lacks-component -DRUNUP_BACKEND=sycl)

find_program(other_mpi mpicc.mpich NO_CACHE)
if(RUNUP_TEST_MPI MATCHES "^openmpi" AND other_mpi)
  runup_add_job(NAME package.other-mpi ${after_install} NO_LAUNCHER EXPECT "runup uses another MPI"
    COMMAND ${find_again} -B ${work}/other-mpi -DUSES_MPI=ON -DMPI_C_COMPILER=${other_mpi})
  runup_add_job(NAME package.same-mpi ${after_install} NO_LAUNCHER REJECT "Warning"
    COMMAND ${find_again} -B ${work}/same-mpi -DUSES_MPI=ON -DMPI_C_COMPILER=${MPI_C_COMPILER})
endif()
if(RUNUP_BUILD_TOOLS)
  runup_add_job(NAME package.command ${after_install} RANKS ${up_to_two} SIM EXPECT ${RUNUP_DEVICE}
    COMMAND ${work}/moved/${CMAKE_INSTALL_BINDIR}/runup doctor)
  if(RUNUP_TEST_GPU_KOKKOS AND RUNUP_HAVE_MPI)
    runup_add_job(NAME package.command-has-kokkos ${after_install} RANKS 2 SIM SHIM
      EXPECT "Kokkos[^\n]*on-node" COMMAND ${work}/moved/${CMAKE_INSTALL_BINDIR}/runup doctor --verbose)
  endif()
endif()
if(TARGET runup_hook AND TARGET test_print_ranks)
  runup_add_job(NAME package.hook ${after_install} RANKS 2 SIM ENV RUNUP_REPORT=ranks
    EXPECT "rank 1 on"
    COMMAND sh -c "LD_PRELOAD=$0:$LD_PRELOAD exec \"$1\""
      ${work}/moved/${CMAKE_INSTALL_LIBDIR}/librunup_hook.so $<TARGET_FILE:test_print_ranks>)
endif()
if(TARGET runup_staging AND RUNUP_TEST_FULL)
  set(rescued RANKS 2 SIM EXPECT "note .device-mpi-staged")
  runup_add_job(NAME package.staging.build ${step_defaults} ${after_install}
    PROPERTY FIXTURES_SETUP ${fixture}.staging COMMAND ${steps} staging C)
  set(after_build PROPERTY FIXTURES_REQUIRED ${fixture} ${fixture}.staging)
  runup_add_job(NAME package.staging.linked ${after_build} ${rescued} COMMAND ${work}/staging.C/consumer)
  runup_add_job(NAME package.staging.exec-from-a-folder-with-blanks ${after_build} ${rescued}
    COMMAND "${work}/with blanks/${CMAKE_INSTALL_BINDIR}/runup" exec --staging -- $<TARGET_FILE:test_staging_ring>)
endif()
if(TARGET runup_staging AND RUNUP_DEVICE STREQUAL "cuda" AND RUNUP_TEST_MPI MATCHES "^openmpi"
    AND NOT RUNUP_TEST_MPI_CUDA AND PKG_CONFIG_FOUND)
  runup_add_job(NAME package.asks-mpi.build ${step_defaults} ${after_install} ENV MPICC=${MPI_C_COMPILER}
    PROPERTY FIXTURES_SETUP ${fixture}.asks COMMAND ${steps} asks-mpi C)
  set(asks RANKS 2 SIM PROPERTY FIXTURES_REQUIRED ${fixture} ${fixture}.asks)
  foreach(program asks_mpi by_pkg_config)
    runup_add_job(NAME package.asks-mpi.${program} ${asks} EXPECT "has been sent" COMMAND ${work}/asks-mpi.C/${program})
  endforeach()
  runup_add_job(NAME package.asks-mpi.keep ${asks} ENV RUNUP_CLAIM=keep FAILS STATUS 3 COMMAND ${work}/asks-mpi.C/asks_mpi)
endif()
if(RUNUP_TEST_FULL AND RUNUP_BUILD_TOOLS)
  include(site.cmake)
endif()
