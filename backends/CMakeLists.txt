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
  # Naming CXX would make CMake pass -x c++, and hipcc would no longer compile the file as HIP.
  if(Kokkos_COMPILE_LANGUAGE MATCHES "^(CUDA|HIP)$")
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

# Gives a target a hidden copy of the library that has no Kokkos, in static builds too.
function(runup_embed_without_kokkos target)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/runtime/no_kokkos.c"
    "$<FILTER:$<TARGET_OBJECTS:runup_objects>,EXCLUDE,/runtime/(no_)?kokkos[.][^/]*$>")
  add_dependencies(${target} runup_objects)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:runup_objects,INCLUDE_DIRECTORIES>)
  get_target_property(libraries runup_objects LINK_LIBRARIES)
  list(FILTER libraries EXCLUDE REGEX "Kokkos::")
  target_link_libraries(${target} PRIVATE ${libraries})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()
