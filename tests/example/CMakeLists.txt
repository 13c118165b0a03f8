# The README's program, and the manual's, whose sources are in docs/examples.
if(NOT RUNUP_HAVE_MPI)
  return()
endif()

# The README's example is taken from the README itself.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md")
file(READ "${PROJECT_SOURCE_DIR}/README.md" readme)
string(REGEX MATCH "```c\n([^`]*)```" example "${readme}")
file(CONFIGURE OUTPUT readme.c CONTENT "@CMAKE_MATCH_1@" @ONLY)
runup_add_test_program(readme_example "${CMAKE_CURRENT_BINARY_DIR}/readme.c" LINK runup)
if(NOT RUNUP_TEST_MPI STREQUAL "other")
  runup_add_job(NAME example.readme.plain-mpi RANKS 2 SIM EXPECT "rank 1 sends from host memory"
    COMMAND readme_example)
  if(NOT RUNUP_DEVICE STREQUAL "host")
    runup_add_job(NAME example.readme.gpu-aware-mpi RANKS 2 SIM SHIM
      EXPECT "rank 1 sends from device memory" COMMAND readme_example)
  endif()
endif()

set(sources "${PROJECT_SOURCE_DIR}/docs/examples")
runup_add_test_program(halo "${sources}/halo.c" LINK runup MPI::MPI_C)
set(examples halo)
if(RUNUP_HAVE_KOKKOS)
  runup_add_test_program(halo_kokkos "${sources}/halo_kokkos.cpp")
  runup_link_kokkos(halo_kokkos)
  target_link_libraries(halo_kokkos PRIVATE runup MPI::MPI_C)
  if(NOT RUNUP_TEST_GPU_KOKKOS OR RUNUP_TEST_STAND_IN_KOKKOS) # the simulated GPU runs no kernel
    list(APPEND examples halo_kokkos)
  endif()
endif()

# What the stencil gives on the undivided ring.
set(checksum "checksum df14f67a with")
foreach(example IN LISTS examples)
  if(RUNUP_TEST_FULL OR RUNUP_TEST_GPU_KOKKOS)
    runup_add_job(NAME example.${example}.one-rank SIM EXPECT "${checksum}" COMMAND ${example})
  endif()
  if(RUNUP_TEST_MPI STREQUAL "other")
    continue()
  endif()
  runup_add_job(NAME example.${example}.plain-mpi RANKS 3 SIM EXPECT "${checksum} host" COMMAND ${example})
  if(RUNUP_DEVICE STREQUAL "cuda" AND RUNUP_TEST_MPI_CUDA)
    runup_add_job(NAME example.${example}.gpu-aware-mpi RANKS 4 SIM ENV OMPI_MCA_opal_cuda_support=1
      EXPECT "${checksum} device" COMMAND ${example})
  elseif(NOT RUNUP_DEVICE STREQUAL "host")
    runup_add_job(NAME example.${example}.gpu-aware-mpi RANKS 4 SIM SHIM
      EXPECT "${checksum} device" COMMAND ${example})
  endif()
endforeach()

# A sanitized command does not find the staging library.
if(NOT RUNUP_HAVE_STAGING OR RUNUP_SANITIZE OR RUNUP_TEST_GPU_KOKKOS OR RUNUP_TEST_MPI STREQUAL "other")
  return()
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${sources}/halo_overlap.cu")
file(READ "${sources}/halo_overlap.cu" example)
string(REPLACE "<cuda_runtime.h>" "\"kernels_on_the_cpu.hpp\"" example "${example}")
string(REGEX REPLACE "([a-z]+)<<<([^>]*)>>>" "launch(\\1, \\2)" example "${example}")
string(REPLACE cuda ${gpu_prefix} example "${example}")
string(REPLACE "require(${gpu_prefix}DeviceSynchronize() == ${gpu_prefix}Success, \"a GPU that" "require(true, \"" without_wait
  "${example}")
file(CONFIGURE OUTPUT halo_overlap.cpp CONTENT "@example@" @ONLY)
file(CONFIGURE OUTPUT halo_without_wait.cpp CONTENT "@without_wait@" @ONLY)
foreach(program halo_overlap halo_without_wait)
  runup_add_test_program(${program} "${CMAKE_CURRENT_BINARY_DIR}/${program}.cpp"
    LINK runup_sim runup_device_headers runup_dep::${RUNUP_DEVICE} MPI::MPI_C)
  target_include_directories(${program} PRIVATE . $<TARGET_PROPERTY:runup,INTERFACE_INCLUDE_DIRECTORIES>)
endforeach()
runup_add_job(NAME example.halo_overlap RANKS 4 SIM EXPECT "${checksum} 80 of 80 exchanges"
  COMMAND runup_cli stage -- $<TARGET_FILE:halo_overlap>)
set(for_races RANKS 4 SIM COMMAND runup_cli watch --races -- $<TARGET_FILE:runup_cli> stage --)
runup_add_job(NAME example.halo_overlap.has-no-race EXPECT "${checksum}" "Races: 0 of the 80 " REJECT device-race
  ${for_races} $<TARGET_FILE:halo_overlap>)
runup_add_job(NAME example.halo_overlap.without-its-wait REJECT "device-race.*device-race"
  EXPECT "warning .device-race.[^\n]*MPI_Sendrecv[^\n]* shift [^\n]* step " "Races: 19 of"
  ${for_races} $<TARGET_FILE:halo_without_wait>)
