# The C++ scope guard, the Fortran module, and C callers built against other versions of the header.

add_executable(short_options short_options.c)
target_link_libraries(short_options PRIVATE runup)
if(RUNUP_KOKKOS_DEVICE STREQUAL "host") # the program turns the GPU off
  runup_add_job(NAME abi.short-options SIM COMMAND short_options)
endif()

if(RUNUP_LIBRARY_TYPE STREQUAL "SHARED")
  runup_add_job(NAME abi.exports NO_LAUNCHER
    EXPECT "^(RUNUP_[0-9.]+\n|runup_[a-z0-9_]+@@RUNUP_[0-9.]+\n)+$" "runup_init@@RUNUP_0\n"
    COMMAND sh -c "'${CMAKE_NM}' -D --defined-only '$<TARGET_FILE:runup>' | cut -d ' ' -f 3")
endif()

set(ranks 1)
if(RUNUP_HAVE_MPI)
  set(ranks 2)
endif()

if(RUNUP_TEST_FULL)
  add_executable(scope_guard scope_guard.cpp)
  target_link_libraries(scope_guard PRIVATE runup
    $<$<BOOL:${RUNUP_HAVE_MPI}>:MPI::MPI_C> $<$<BOOL:${RUNUP_HAVE_KOKKOS}>:Kokkos::kokkos>)
  runup_add_job(NAME cxx.views-go-first RANKS ${ranks} SIM COMMAND scope_guard views)
  runup_add_job(NAME cxx.failure-throws RANKS ${ranks} SIM ENV RUNUP_SHARING=sometimes
    COMMAND scope_guard failure)
  runup_add_job(NAME cxx.exception-alone SIM COMMAND scope_guard exception-alone)
  runup_add_job(NAME cxx.exception-on-one-rank RANKS 2 SIM FAILS EXPECT "the handler was reached"
    COMMAND scope_guard exception-on-one-rank)
  runup_add_job(NAME cxx.communicator RANKS 3 SIM COMMAND scope_guard communicator)
endif()

if(NOT RUNUP_HAVE_FORTRAN)
  if(RUNUP_TEST_FULL AND RUNUP_WITH_FORTRAN)
    runup_add_skip(fortran "no Fortran compiler was found (gfortran)")
  endif()
  return()
endif()

add_executable(fortran_queries queries.f90 queries_in_c.c)
target_link_libraries(fortran_queries PRIVATE runup::fortran)
runup_add_job(NAME fortran.queries RANKS ${ranks} SIM ENV SIM_DEVICES=1 COMMAND fortran_queries)
if(RUNUP_KOKKOS_DEVICE STREQUAL "host")
  runup_add_job(NAME fortran.queries-without-device SIM ENV RUNUP_GPU=off COMMAND fortran_queries)
endif()

if(RUNUP_LIBRARY_TYPE STREQUAL "SHARED")
  add_executable(fortran_options options.f90 options_in_c.c)
  target_link_libraries(fortran_options PRIVATE runup::fortran)
  runup_add_job(NAME fortran.options NO_LAUNCHER COMMAND fortran_options --kokkos-threads=1 "" "a b")
endif()

if(RUNUP_HAVE_MPI)
  string(REGEX REPLACE "mpicc([^/]*)$" "mpif90\\1" wrapper "${MPI_C_COMPILER}")
  if(NOT MPI_Fortran_COMPILER AND NOT wrapper STREQUAL MPI_C_COMPILER)
    set(MPI_Fortran_COMPILER "${wrapper}") # the same MPI's, where there are several
  endif()
  find_package(MPI QUIET COMPONENTS Fortran)
  foreach(module mpi mpi_f08)
    if(NOT MPI_Fortran_HAVE_F08_MODULE)
      runup_add_skip(fortran.${module} "this MPI has no mpi_f08 module for this compiler")
      continue()
    endif()
    add_executable(fortran_${module} communicators.F90)
    target_compile_definitions(fortran_${module} PRIVATE USE_${module})
    target_link_libraries(fortran_${module} PRIVATE runup::fortran MPI::MPI_Fortran)
    foreach(case world split too-early)
      runup_add_job(NAME fortran.${module}.${case} RANKS 3 SIM COMMAND fortran_${module} ${case})
    endforeach()
  endforeach()
endif()
