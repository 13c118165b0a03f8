# The programs that several topics run.

runup_add_test_program(test_start start.c LINK runup ${CMAKE_DL_LIBS})
if(RUNUP_HAVE_MPI)
  runup_add_test_program(test_print_ranks print_ranks.c LINK MPI::MPI_C)
endif()
if(NOT RUNUP_DEVICE STREQUAL "host" AND RUNUP_HAVE_HWLOC AND RUNUP_TEST_MPI MATCHES "openmpi|mpich")
  runup_add_test_program(test_placed placed.c
    LINK runup runup_sim MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
endif()
