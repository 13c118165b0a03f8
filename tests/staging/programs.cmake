# Whole programs that are not changed, in each language and by each way to load the library.
set(ring RANKS 2 SIM EXPECT "rank 0 got 1" "rank 1 got 0" "note .device-mpi-staged" REJECT "runup: (warning|error)")
set(folder "${CMAKE_CURRENT_SOURCE_DIR}/programs")

runup_add_plain_program(ring programs/ring.c)
# The shell names the signal, which a launcher may not.
runup_add_job(NAME staging.program.dies-without RANKS 2 SIM FAILS EXPECT "Segmentation fault|SEGV" REJECT "got"
  COMMAND sh -c [["$0" || exit]] $<TARGET_FILE:test_staging_ring>)
runup_add_plain_program(linked programs/ring.c)
target_link_libraries(test_staging_linked PRIVATE runup::staging)
runup_add_job(NAME staging.program.linked ${ring} COMMAND test_staging_linked)

# With RUNUP_HOOK=off, all but staging is left to the program.
runup_add_plain_program(own_device programs/own_device.c)
set(own_device $<TARGET_FILE:test_staging_own_device>)
set(untouched RANKS 2 SIM REJECT "runup:|started early")
set(own_devices EXPECT "rank 0: sum 300, device 0" "rank 1: sum 300, device 1")
runup_add_job(NAME staging.stage.preloaded ${untouched} ${own_devices} PRELOAD runup_staging ENV "RUNUP_HOOK= Off"
  COMMAND ${own_device} local-rank)
if(RUNUP_TEST_FULL)
  runup_add_job(NAME staging.program.no-gpu RANKS 2 ${staged} ENV SIM_DEVICES=0
    EXPECT "warning .no-device" "rank 1: sum 300" COMMAND ${own_device} host)
  runup_add_job(NAME staging.program.no-gpu-but-required RANKS 2 ${staged} ENV SIM_DEVICES=0 RUNUP_GPU=require
    FAILS EXPECT "error .no-device" REJECT sum COMMAND ${own_device} host)
  runup_add_job(NAME staging.stage.bad-setting RANKS 2 ${staged} ENV RUNUP_HOOK=no FAILS
    EXPECT "error .bad-setting.[^\n]*RUNUP_HOOK" COMMAND ${own_device} host)
endif()
if(NOT RUNUP_SANITIZE) # a sanitizer's dlopen ignores the run path, by which the command finds the library
  include(commands.cmake)
endif()

if(RUNUP_HAVE_FORTRAN)
  find_package(MPI QUIET COMPONENTS Fortran) # as ../fortran has found it
endif()
if(TARGET MPI::MPI_Fortran AND MPI_Fortran_HAVE_F08_MODULE)
  foreach(binding USE_MPI USE_MPI_F08)
    string(TOLOWER ${binding} name)
    runup_add_test_program(test_staging_${name} programs/ring.F90 LINK runup_sim MPI::MPI_Fortran
      DEFINE ${binding} "GPU_MALLOC='${gpu_prefix}Malloc'" "GPU_MEMCPY='${gpu_prefix}Memcpy'")
    set_target_properties(test_staging_${name} PROPERTIES Fortran_MODULE_DIRECTORY ${name})
    runup_add_job(NAME staging.program.fortran.${name} ${ring} PRELOAD runup_staging COMMAND test_staging_${name})
  endforeach()
endif()

find_program(python python3)
if(NOT python)
  runup_add_skip(staging.table-is-whole "Python is missing (python3)")
else()
  list(TRANSFORM MPI_C_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  runup_add_job(NAME staging.table-is-whole NO_LAUNCHER COMMAND "${python}"
    "${CMAKE_CURRENT_SOURCE_DIR}/table_is_whole.py" $<TARGET_FILE:runup_staging> "${CMAKE_C_COMPILER}"
    ${definitions} ${includes})
endif()

if(NOT RUNUP_TEST_FULL OR NOT RUNUP_TEST_MPI STREQUAL "openmpi4" OR RUNUP_SANITIZE)
  return()
endif()

if(EXISTS /usr/lib/python3/dist-packages/mpi4py)
  runup_add_job(NAME staging.program.mpi4py ${ring} PRELOAD runup_staging
    COMMAND /usr/bin/python3 "${folder}/ring.py" ${gpu_prefix})
else()
  runup_add_skip(staging.program.mpi4py "mpi4py is missing (python3-mpi4py)")
endif()

find_program(nvcc nvcc HINTS ENV CUDAToolkit_ROOT "${RUNUP_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES bin)
if(RUNUP_DEVICE STREQUAL "cuda" AND nvcc)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT with_static_runtime DEPENDS programs/ring.cu runup_sim VERBATIM
    COMMAND "${nvcc}" -cudart static -DOMPI_SKIP_MPICXX ${includes} -o with_static_runtime "${folder}/ring.cu"
      -Xlinker $<TARGET_FILE:runup_sim> ${MPI_C_LIBRARIES})
  # The example runs with its kernels on the CPU, in ../example. This shows that it is CUDA.
  set(example "${PROJECT_SOURCE_DIR}/docs/examples/halo_overlap.cu")
  add_custom_command(OUTPUT halo_overlap.o DEPENDS "${example}" VERBATIM
    COMMAND "${nvcc}" -c -DOMPI_SKIP_MPICXX ${includes} "${example}")
  add_custom_target(test_staging_with_nvcc ALL DEPENDS with_static_runtime halo_overlap.o)
  runup_add_job(NAME staging.program.static-runtime ${ring} PRELOAD runup_staging
    COMMAND "${CMAKE_CURRENT_BINARY_DIR}/with_static_runtime")
endif()

if(TARGET test_hook_with_mpich)
  runup_add_job(NAME staging.program.other-mpi NO_LAUNCHER ${staged} PRELOAD runup_sim_julia FAILS
    EXPECT "error .other-mpi.[^\n]*libmpich" use_system_binary REJECT "contexts"
    COMMAND "${PROJECT_BINARY_DIR}/tests/hook/with_mpich")
endif()
