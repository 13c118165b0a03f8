# The library that copies device buffers through the host, for programs that are not changed.
if(NOT RUNUP_HAVE_STAGING OR RUNUP_TEST_GPU_KOKKOS)
  return()
endif()

set(plain_mpi runup_sim runup_device_headers runup_dep::${RUNUP_DEVICE} MPI::MPI_C)
function(runup_add_plain_program name)
  runup_add_test_program(test_staging_${name} ${ARGN} LINK ${plain_mpi})
  target_include_directories(test_staging_${name} PRIVATE $<TARGET_PROPERTY:runup,INTERFACE_INCLUDE_DIRECTORIES>)
  add_dependencies(test_staging_${name} runup_staging)
endfunction()
set(staged SIM PRELOAD runup_staging)

include(random.cmake)
include(cases.cmake)
include(programs.cmake)
