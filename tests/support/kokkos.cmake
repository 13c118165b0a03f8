# Which Kokkos the tests have. The same two facts reach their sources as macros.
#   RUNUP_TEST_GPU_KOKKOS       it is for a GPU, so every job starts it on the rank's device
#   RUNUP_TEST_STAND_IN_KOKKOS  it is the one in sim/kokkos. A real one's kernels do not run
set(RUNUP_TEST_GPU_KOKKOS 0)
set(RUNUP_TEST_STAND_IN_KOKKOS 0)
if(NOT RUNUP_KOKKOS_DEVICE STREQUAL "host")
  set(RUNUP_TEST_GPU_KOKKOS 1)
  set(RUNUP_TEST_FULL OFF) # most cases take the GPU away, or count its allocations
  if(NOT COMMAND kokkos_check) # every real package has this function
    set(RUNUP_TEST_STAND_IN_KOKKOS 1)
  endif()
endif()

# Whether it allocates from CUDA's pool, as 4.2 to 4.4 do unless they are told not to.
set(RUNUP_TEST_KOKKOS_POOL OFF)
if(RUNUP_KOKKOS_DEVICE STREQUAL "cuda")
  file(STRINGS "${RUNUP_KOKKOS_FOLDER}/KokkosConfigCommon.cmake" RUNUP_TEST_KOKKOS_POOL
    REGEX "Kokkos_OPTIONS.*IMPL_CUDA_MALLOC_ASYNC")
endif()

add_compile_definitions(KOKKOS_USES_GPU=${RUNUP_TEST_GPU_KOKKOS}
  KOKKOS_IS_STAND_IN=${RUNUP_TEST_STAND_IN_KOKKOS})

# For a target whose sources all include Kokkos.
function(runup_link_kokkos target)
  target_link_libraries(${target} PRIVATE Kokkos::kokkos)
  if(Kokkos_COMPILE_LANGUAGE MATCHES "^(CUDA|HIP)$")
    get_target_property(sources ${target} SOURCES)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  endif()
endfunction()
