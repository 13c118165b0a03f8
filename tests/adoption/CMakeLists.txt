# Ways to use runup with little or no change to a program.

if(RUNUP_HAVE_FORTRAN AND RUNUP_HAVE_MPI)
  find_package(MPI QUIET COMPONENTS Fortran) # as ../languages has found it
endif()

function(runup_add_plain_program name source)
  add_executable(test_${name} ${source})
  target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests/ranks")
  target_link_libraries(test_${name} PRIVATE ${ARGN})
endfunction()

if(TARGET runup_hook AND NOT RUNUP_DEVICE STREQUAL "host")
  add_subdirectory(hook)
endif()
if(RUNUP_HAVE_MPI AND RUNUP_HAVE_OPENACC AND RUNUP_HAVE_OPENMP AND NOT RUNUP_DEVICE STREQUAL "host")
  add_subdirectory(offload)
endif()
if(RUNUP_HAVE_MPI AND RUNUP_HAVE_KOKKOS)
  add_subdirectory(parthenon)
endif()
if(RUNUP_BUILD_TOOLS)
  add_subdirectory(exec)
endif()
if(RUNUP_TEST_FULL AND RUNUP_BUILD_TOOLS AND RUNUP_TEST_MPI STREQUAL "openmpi4"
    AND NOT RUNUP_DEVICE STREQUAL "host" AND NOT RUNUP_SANITIZE)
  add_subdirectory(programs)
endif()
