# The device-buffer check, against faults that the simulated GPU and the shim inject.
if(RUNUP_DEVICE STREQUAL "host" OR NOT RUNUP_HAVE_MPI OR RUNUP_TEST_MPI STREQUAL "other")
  return()
endif()

function(add_check_program name)
  runup_add_rank_program(check_${name} ${name}.c
    MPI::MPI_C runup_sim runup_device_headers runup_dep::${RUNUP_DEVICE} Threads::Threads ${ARGN})
  target_compile_definitions(test_check_${name} PRIVATE $<$<STREQUAL:${RUNUP_DEVICE},hip>:TEST_HIP>)
endfunction()

set(usual "")
if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  list(APPEND usual OMPI_MCA_osc=sm,pt2pt) # Debian leaves out the one that works over TCP
endif()

# check(name [keywords of runup_add_job] ARGS ...) runs verdict.c.
function(check name)
  cmake_parse_arguments(PARSE_ARGV 1 job "" "" ARGS)
  runup_add_job(NAME check.${name} RANKS 2 SIM ${job_UNPARSED_ARGUMENTS} ENV ${usual}
    COMMAND test_check_verdict ${job_ARGS})
endfunction()

find_package(Threads REQUIRED)
add_check_program(verdict)
set(all_ops RUNUP_CHECK_OPS=collectives,nonblocking-collectives,one-sided)
set(hang_limit RUNUP_TIMEOUT=2)
set(over_ucx OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any)

if(RUNUP_TEST_GPU_KOKKOS)
  include(Kokkos.cmake)
  return()
endif()
include(RealMpi.cmake)
if(NOT RUNUP_SANITIZE AND (RUNUP_DEVICE STREQUAL "hip" OR RUNUP_TEST_FULL))
  include(HostSides.cmake)
  include(OldMpich.cmake)
endif()
if(RUNUP_DEVICE STREQUAL "hip")
  include(Ucx.cmake)
else()
  include(PeerMemory.cmake)
endif()
if(RUNUP_TEST_FULL AND RUNUP_DEVICE STREQUAL "cuda")
  include(Pool.cmake)
endif()
if(RUNUP_TEST_FULL)
  include(Faults.cmake)
  include(Remedies.cmake)
  include(Guards.cmake)
  include(Modes.cmake)
endif()
