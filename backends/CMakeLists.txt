# One file of each kind is linked, chosen when the build is configured.

target_sources(runup_objects PRIVATE device/${RUNUP_DEVICE}.c)
if(NOT RUNUP_DEVICE STREQUAL "host")
  target_link_libraries(runup_objects PUBLIC runup_device_headers runup_dep::${RUNUP_DEVICE})
endif()

if(RUNUP_HAVE_MPI)
  target_sources(runup_objects PRIVATE comm/mpi.c comm/mpi_transfer.c comm/mpi_api.c
    comm/mpi_fortran.c)
  target_link_libraries(runup_objects PUBLIC MPI::MPI_C)
else()
  target_sources(runup_objects PRIVATE comm/serial.c)
endif()

if(RUNUP_HAVE_KOKKOS)
  target_sources(runup_objects PRIVATE runtime/kokkos.cpp)
  target_link_libraries(runup_objects PUBLIC Kokkos::kokkos)
  if(Kokkos_COMPILE_LANGUAGE)
    set_source_files_properties(runtime/kokkos.cpp TARGET_DIRECTORY runup_objects
      PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  endif()
else()
  target_sources(runup_objects PRIVATE runtime/no_kokkos.c)
endif()

if(RUNUP_HAVE_HWLOC)
  target_link_libraries(runup_objects PUBLIC runup_dep::hwloc)
endif()

add_subdirectory(topology)
add_subdirectory(network)
add_subdirectory(offload)
