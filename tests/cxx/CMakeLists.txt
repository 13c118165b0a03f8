# The C++ guards.
if(RUNUP_HAVE_KOKKOS AND RUNUP_HAVE_MPI AND NOT RUNUP_DEVICE STREQUAL "host"
    AND (RUNUP_TEST_FULL OR RUNUP_TEST_GPU_KOKKOS))
  include(kokkos_guard.cmake)
endif()
if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_test_program(scope_guard scope_guard.cpp
  LINK runup $<$<BOOL:${RUNUP_HAVE_MPI}>:MPI::MPI_C> $<$<BOOL:${RUNUP_HAVE_KOKKOS}>:Kokkos::kokkos>)
runup_add_job(NAME cxx.views-go-first RANKS ${up_to_two} SIM COMMAND scope_guard views)
runup_add_job(NAME cxx.failure-throws RANKS ${up_to_two} SIM ENV RUNUP_SHARING=sometimes
  COMMAND scope_guard failure)
runup_add_job(NAME cxx.exception-alone SIM COMMAND scope_guard exception-alone)
runup_add_job(NAME cxx.exception-on-one-rank RANKS 2 SIM FAILS STDOUT_TO_FILE
  EXPECT "the handler was reached" COMMAND scope_guard exception-on-one-rank)
runup_add_job(NAME cxx.communicator RANKS 3 SIM COMMAND scope_guard communicator)
