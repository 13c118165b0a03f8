# Everything here lands in this one folder, so a single LD_LIBRARY_PATH entry finds it.
function(runup_add_sim_library target file_name)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file_name}
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
    C_VISIBILITY_PRESET default)
  target_compile_definitions(${target} PRIVATE
    _GNU_SOURCE $<$<STREQUAL:${RUNUP_DEVICE},hip>:SIM_HIP> $<$<STREQUAL:${RUNUP_DEVICE},level-zero>:SIM_LEVEL_ZERO>)
endfunction()

# Only a CUDA build may pass for the CUDA driver, which MPI and OpenMP load by its name.
runup_add_sim_library(runup_sim $<IF:$<STREQUAL:${RUNUP_DEVICE},cuda>,cuda,runup_sim>
  gpu/capture.c gpu/copies.c gpu/costs.c gpu/device_files.c gpu/devices.c gpu/events.c gpu/memory.c
  gpu/runtime.c gpu/settings.c gpu/streams.c gpu/work.c)
set_target_properties(runup_sim PROPERTIES SOVERSION 1)
target_include_directories(runup_sim PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
find_package(Threads REQUIRED)
target_link_libraries(runup_sim PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

if(RUNUP_DEVICE STREQUAL "cuda")
  target_sources(runup_sim PRIVATE
    gpu/cuda_driver.c gpu/cuda_driver_answers.c gpu/cuda_driver_libgomp.c
    gpu/cuda_driver_memory.c gpu/cuda_driver_modules.c gpu/cuda_runtime.c gpu/kernels.c
    gpu/stream_calls.c)
  target_link_libraries(runup_sim PRIVATE runup_device_headers)
  # UCX learns of device memory by patching the driver's functions, and cannot patch optimised ones.
  set_source_files_properties(gpu/cuda_driver_answers.c gpu/cuda_driver_libgomp.c gpu/cuda_driver_memory.c
    PROPERTIES COMPILE_OPTIONS -O0)
  runup_add_sim_library(runup_sim_nvml nvidia-ml gpu/nvml.c)
  set_target_properties(runup_sim_nvml PROPERTIES SOVERSION 1)
  add_dependencies(runup_sim runup_sim_nvml)
  # A CUDA Kokkos links the driver's stub, and the linker then ignores ours, which has the same name.
  # So programs also link a copy under another name. When they run, the preloaded one comes first.
  if(RUNUP_TEST_GPU_KOKKOS)
    get_target_property(sources runup_sim SOURCES)
    runup_add_sim_library(runup_sim_copy runup_sim_copy ${sources})
    target_include_directories(runup_sim_copy PRIVATE .)
    target_link_libraries(runup_sim_copy PRIVATE runup_device_headers)
    target_link_libraries(runup_sim INTERFACE runup_sim_copy)
  endif()
elseif(RUNUP_DEVICE STREQUAL "hip")
  target_sources(runup_sim PRIVATE gpu/hip_runtime.c gpu/hsa_runtime.c gpu/kernels.c gpu/stream_calls.c)
  target_link_libraries(runup_sim PRIVATE runup_device_headers)
elseif(RUNUP_DEVICE STREQUAL "level-zero")
  target_sources(runup_sim PRIVATE gpu/program_runtime.c gpu/stream_calls.c)
  # Debian's loader refuses a driver that lacks any of its tables, so those that are not used are empty.
  file(GLOB headers "${RUNUP_LEVEL_ZERO_INCLUDE_DIR}/level_zero/ze*_ddi.h")
  set(empty_tables "")
  foreach(header IN LISTS headers)
    file(STRINGS "${header}" names REGEX "^ze[a-z]?Get[A-Za-z]+ProcAddrTable[(]$")
    list(FILTER names EXCLUDE REGEX "^zeGet(Global|Driver|Device|Context|Mem|CommandList)Proc")
    list(TRANSFORM names REPLACE ".+" "int \\0void) { return 0@semicolon@ }\n")
    string(APPEND empty_tables ${names})
  endforeach()
  set(semicolon ";")
  file(CONFIGURE OUTPUT empty_tables.c CONTENT "${empty_tables}" @ONLY)
  set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/empty_tables.c" PROPERTIES COMPILE_OPTIONS -w)
  runup_add_sim_library(runup_sim_driver ze_intel_gpu gpu/level_zero_devices.c gpu/level_zero_memory.c
    "${CMAKE_CURRENT_BINARY_DIR}/empty_tables.c")
  set_target_properties(runup_sim_driver PROPERTIES SOVERSION 1)
  target_link_libraries(runup_sim_driver PRIVATE runup_sim runup_device_headers)
else()
  target_sources(runup_sim PRIVATE gpu/no_vendor.c)
endif()

if(RUNUP_HAVE_MPI)
  runup_add_sim_library(runup_shim runup_shim
    shim/collectives.c shim/identity.c shim/mixed_pairs.c shim/one_sided.c shim/point_to_point.c
    shim/requests.c shim/rules.c shim/stage.c shim/startup.c)
  target_link_libraries(runup_shim PRIVATE runup_sim MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
  foreach(vendor cuda hsa ze)
    runup_add_sim_library(runup_sim_gtl_${vendor} mpi_gtl_${vendor} shim/gtl.c)
    add_dependencies(runup_shim runup_sim_gtl_${vendor})
  endforeach()
  runup_add_sim_library(runup_sim_julia julia shim/gtl.c) # this too is known by its name alone
  add_dependencies(runup_shim runup_sim_julia)
endif()
