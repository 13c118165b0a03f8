# Every build has all the vendors' facts. From each other folder it has the files that fit its options.

list(TRANSFORM RUNUP_VENDORS TOLOWER OUTPUT_VARIABLE vendors)
list(JOIN vendors ") ROW(" rows)
runup_alternatives(companies ${RUNUP_VENDORS})
runup_alternatives(backends ${RUNUP_GPU_BACKENDS})
file(CONFIGURE OUTPUT vendor_list.h @ONLY CONTENT [[
#define RU_VENDORS(ROW) ROW(@rows@)
#define RU_VENDOR_NAMES "@companies@"
#define RU_GPU_BACKENDS "@backends@"
]])
list(TRANSFORM vendors REPLACE .+ "vendor/\\0.c" OUTPUT_VARIABLE facts)
target_sources(runup_base PRIVATE ${facts} vendor/intel_tiles.c vendor/masks.c vendor/vendor.c)

string(MAKE_C_IDENTIFIER ${RUNUP_DEVICE} device)
target_sources(runup_objects PRIVATE device/${device}.c)
if(NOT RUNUP_DEVICE STREQUAL "host")
  target_sources(runup_objects PRIVATE device/${device}_staging.c)
  if(RUNUP_DEVICE STREQUAL "hip")
    target_sources(runup_objects PRIVATE device/hip_memory.c)
  endif()
  target_link_libraries(runup_objects PUBLIC runup_device_headers runup_dep::${RUNUP_DEVICE})
endif()

if(RUNUP_HAVE_MPI)
  set(mpi_callers comm/mpi.c comm/mpi_messages.c comm/mpi_transfer.c)
  target_sources(runup_objects PRIVATE ${mpi_callers} comm/mpi_clash.c)
  # For the hook and staging, in place of those files and of the functions of runup_mpi.h.
  add_library(runup_hidden_calls OBJECT EXCLUDE_FROM_ALL ${mpi_callers})
  target_compile_definitions(runup_hidden_calls PRIVATE RU_HIDES_FROM_TOOLS)
  target_link_libraries(runup_hidden_calls PRIVATE runup_base MPI::MPI_C)
  set_target_properties(runup_hidden_calls PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  # For the message about another MPI. A compiler that brings MPI along lists no library.
  set(mpi_library ${MPI_C_LIBRARIES} ${MPI_CXX_LIBRARIES})
  list(FILTER mpi_library INCLUDE REGEX "/libmpi(ch|_abi)?[.][^/]*$")
  list(APPEND mpi_library "the MPI of ${CMAKE_C_COMPILER}")
  list(GET mpi_library 0 mpi_library)
  set_source_files_properties(comm/mpi_clash.c TARGET_DIRECTORY runup_objects
    PROPERTIES COMPILE_DEFINITIONS "RU_MPI_LIBRARY=\"${mpi_library}\"")
  target_link_libraries(runup_objects PUBLIC MPI::MPI_C)
else()
  target_sources(runup_objects PRIVATE comm/serial.c)
endif()

target_sources(runup_objects PRIVATE runtime/kokkos.c)
if(RUNUP_HAVE_KOKKOS)
  target_sources(runup_objects PRIVATE runtime/built_in_kokkos.cpp)
  target_link_libraries(runup_objects PUBLIC Kokkos::kokkos)
  # Naming CXX would make CMake pass -x c++, and hipcc would no longer compile the file as HIP.
  if(Kokkos_COMPILE_LANGUAGE MATCHES "^(CUDA|HIP)$")
    set_source_files_properties(runtime/built_in_kokkos.cpp TARGET_DIRECTORY runup_objects
      PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  endif()
else()
  target_sources(runup_objects PRIVATE runtime/no_kokkos.c)
endif()

if(RUNUP_HAVE_HWLOC)
  target_sources(runup_objects PRIVATE topology/hwloc.c topology/hwloc_memory.c)
  target_link_libraries(runup_objects PUBLIC runup_dep::hwloc)
else()
  target_sources(runup_objects PRIVATE topology/no_hwloc.c)
endif()

add_subdirectory(mesh)
target_sources(runup_objects PRIVATE offload/offload.c
  $<$<BOOL:${RUNUP_HAVE_OPENACC}>:${CMAKE_CURRENT_SOURCE_DIR}/offload/openacc.c>
  $<$<BOOL:${RUNUP_HAVE_OPENMP}>:${CMAKE_CURRENT_SOURCE_DIR}/offload/openmp.c>)

# runup_embed_without_kokkos(target [file...]) gives a target a hidden copy of the library that has no
# Kokkos, in static builds too. It also leaves out the files that are named, without their endings.
function(runup_embed_without_kokkos target)
  string(JOIN | left_out runtime/built_in_kokkos runtime/no_kokkos ${ARGN})
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/runtime/no_kokkos.c"
    "$<FILTER:$<TARGET_OBJECTS:runup_objects>,EXCLUDE,/(${left_out})[.][^/]*$>")
  add_dependencies(${target} runup_objects)
  get_target_property(libraries runup_objects LINK_LIBRARIES)
  list(FILTER libraries EXCLUDE REGEX "Kokkos::")
  target_link_libraries(${target} PRIVATE ${libraries})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()
