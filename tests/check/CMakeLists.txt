# The device-buffer check, against faults that the simulated GPU and the shim inject.
if(RUNUP_DEVICE STREQUAL "host" OR NOT RUNUP_HAVE_MPI OR RUNUP_TEST_MPI STREQUAL "other")
  return()
endif()

find_package(Threads REQUIRED)
set(check_libraries runup MPI::MPI_C runup_sim runup_device_headers runup_dep::${RUNUP_DEVICE}
  Threads::Threads)
# It asks the product's own code for the words of each cause.
runup_add_test_program(test_check_verdict verdict.c "${PROJECT_SOURCE_DIR}/src/check/results.c"
  "${PROJECT_SOURCE_DIR}/src/base/text.c" LINK ${check_libraries})
target_include_directories(test_check_verdict PRIVATE $<TARGET_PROPERTY:runup_base,INTERFACE_INCLUDE_DIRECTORIES>)

# Most jobs start with these, and run verdict.c, which explains its arguments at its top.
# A RANKS or NODES after them takes the place of the two ranks.
set(check_defaults RANKS 2 SIM ENV ${one_sided_over_tcp})
set(all_ops RUNUP_CHECK_OPS=collectives,nonblocking-collectives,one-sided)
set(hang_limit RUNUP_TIMEOUT=2)

if(RUNUP_TEST_GPU_KOKKOS)
  include(kokkos.cmake)
  return()
endif()
include(real_mpi.cmake)
if(NOT RUNUP_SANITIZE AND (RUNUP_DEVICE STREQUAL "hip" OR RUNUP_TEST_FULL))
  include(host_sides.cmake)
  include(old_mpich.cmake)
endif()
if(RUNUP_DEVICE STREQUAL "hip")
  include(ucx.cmake)
elseif(RUNUP_DEVICE STREQUAL "cuda")
  include(peer_memory.cmake)
endif()
if(RUNUP_TEST_FULL AND RUNUP_DEVICE STREQUAL "cuda")
  include(pool.cmake)
endif()
if(RUNUP_TEST_FULL)
  include(faults.cmake)
  include(remedies.cmake)
  include(guards.cmake)
  include(modes.cmake)
  include(coverage.cmake)
endif()
