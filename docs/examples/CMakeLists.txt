# The examples are built and run as tests. In a project of your own, link runup::runup and MPI.
if(NOT RUNUP_HAVE_MPI)
  return()
endif()

add_executable(halo halo.c)
set(examples halo)
if(RUNUP_HAVE_KOKKOS)
  add_executable(halo_kokkos halo_kokkos.cpp)
  target_link_libraries(halo_kokkos PRIVATE Kokkos::kokkos)
  list(APPEND examples halo_kokkos)
endif()

# What the stencil gives on the undivided ring.
set(checksum "checksum df14f67a with")
set(delayed ENV SIM_DELAY_COPIES=1)
foreach(example IN LISTS examples)
  target_link_libraries(${example} PRIVATE runup MPI::MPI_C)
  set(name NAME example.${example})
  if(RUNUP_TEST_FULL OR RUNUP_KOKKOS_DEVICE STREQUAL "cuda")
    runup_add_job(${name}.one-rank SIM EXPECT "${checksum}" COMMAND ${example})
  endif()
  if(RUNUP_TEST_MPI STREQUAL "other")
    continue()
  endif()
  runup_add_job(${name}.plain-mpi RANKS 3 SIM ${delayed} EXPECT "${checksum} host" COMMAND ${example})
  if(RUNUP_DEVICE STREQUAL "cuda" AND RUNUP_TEST_MPI_CUDA)
    runup_add_job(${name}.gpu-aware-mpi RANKS 4 SIM ${delayed} OMPI_MCA_opal_cuda_support=1
      EXPECT "${checksum} device" COMMAND ${example})
  elseif(NOT RUNUP_DEVICE STREQUAL "host")
    runup_add_job(${name}.gpu-aware-mpi RANKS 4 SIM SHIM ${delayed}
      EXPECT "${checksum} device" COMMAND ${example})
  endif()
endforeach()
