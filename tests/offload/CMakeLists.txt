# Programs that use OpenACC or OpenMP offloading.
if(NOT RUNUP_HAVE_MPI OR NOT RUNUP_HAVE_OPENACC OR NOT RUNUP_HAVE_OPENMP OR RUNUP_DEVICE STREQUAL "host")
  return()
endif()

# Another compiler's runtime: shared with GCC's loaded behind it, and static.
foreach(kind SHARED STATIC)
  string(TOLOWER ${kind} name)
  add_library(other_runtime_${name} ${kind} other_runtime.c)
  target_include_directories(other_runtime_${name} PRIVATE ../support $<TARGET_PROPERTY:runup,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(other_runtime_${name} PRIVATE runup_device_headers runup_sim)
  runup_add_test_program(test_other_${name} other_compiler.c LINK runup other_runtime_${name})
endforeach()
# Symbol versions of its own, as the runtimes of LLVM and NVIDIA have.
target_link_options(other_runtime_shared PRIVATE LINKER:--default-symver)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_link_libraries(test_other_shared PRIVATE -Wl,--no-as-needed gomp)
endif()

set(other RANKS 2 SIM SHIM ENV RUNUP_DEVICE_MAP=3,1)
runup_add_job(NAME offload.other-compiler ${other} REJECT "runup:" COMMAND test_other_shared placed)
runup_add_job(NAME offload.static-runtime ${other} REJECT "runup:" COMMAND test_other_static placed)
runup_add_job(NAME offload.programs-allocator-first ${other} COMMAND test_other_shared own-allocator)
runup_add_job(NAME offload.runs-on-the-host ${other} ENV OTHER_DEVICES=0 REJECT "runup:"
  COMMAND test_other_shared left-alone)
runup_add_job(NAME offload.one-device-and-the-host SIM SHIM ENV SIM_DEVICES=1 OTHER_DEVICES=0
  REJECT "runup:" COMMAND test_other_shared left-alone)
runup_add_job(NAME offload.gpu-off ${other} ENV RUNUP_GPU=off COMMAND test_other_shared left-alone)
runup_add_job(NAME offload.counts-differ ${other} ENV OTHER_DEVICES=8
  EXPECT "warning .offload-mismatch.[^\n]*OpenACC[^0-9]+8[^0-9]+4[^0-9]"
  COMMAND test_other_shared left-alone)

if(RUNUP_DEVICE STREQUAL "level-zero")
  set(cards SIM SHIM ENV SIM_TILES=2 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE OTHER_DEVICES=2 OTHER_STEP=2)
  runup_add_job(NAME offload.a-card-for-each RANKS 2 ${cards} REJECT "runup:" COMMAND test_other_shared placed)
  runup_add_job(NAME offload.shared-card RANKS 4 ${cards} EXPECT "offload-mismatch.[^\n]*${whole_card}.*HIERARCHY=FLAT"
    COMMAND test_other_shared placed)
  runup_add_job(NAME offload.other-numbers RANKS 2 SIM SHIM ENV OTHER_SHIFT=1
    EXPECT "warning .offload-mismatch.[^\n]*OpenMP[^\n]*device 0" COMMAND test_other_shared placed)
  runup_add_job(NAME offload.unknown-selector RANKS 2 SIM SHIM ENV "ONEAPI_DEVICE_SELECTOR=level_zero:0.0.0"
    EXPECT "warning .offload-mismatch.*ONEAPI_DEVICE_SELECTOR=level_zero:gpu" REJECT "${whole_card}" "device [0-9]"
    COMMAND test_other_shared left-alone)
endif()
if(NOT RUNUP_DEVICE STREQUAL "cuda")
  return()
endif()
find_library(nvptx_plugin libgomp-plugin-nvptx.so.1)
if(NOT nvptx_plugin OR NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
  runup_add_skip(offload.libgomp "GCC with libgomp's NVIDIA plug-in is missing (libgomp-plugin-nvptx1)")
  return()
endif()

foreach(model openacc openmp)
  runup_add_test_program(test_${model} directives.c LINK runup runup_sim MPI::MPI_C Threads::Threads)
  target_link_options(test_${model} PRIVATE -f${model} -foffload=disable)
  runup_add_job(NAME offload.${model}-12-ranks RANKS 12 SIM SHIM ENV SIM_DEVICES=12 TIMEOUT 180
    REJECT "runup:" COMMAND test_${model})
endforeach()
# Only flags that clang-tidy knows, so the OpenACC program uses calls and no directives.
target_compile_options(test_openmp PRIVATE -fopenmp)
list(GET CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES 0 gcc_headers)
target_compile_options(test_openacc PRIVATE "-idirafter${gcc_headers}")
runup_add_job(NAME offload.under-the-hook RANKS 2 SIM SHIM PRELOAD runup_hook REJECT "runup:"
  COMMAND test_openacc hooked)
foreach(library hook staging)
  runup_add_job(NAME offload.acc-init.${library} RANKS 2 SIM SHIM PRELOAD runup_${library} REJECT "runup: (warning|error)"
    COMMAND test_openacc hooked acc-init)
endforeach()
runup_add_job(NAME offload.acc-init.hook-off SIM PRELOAD runup_staging ENV RUNUP_HOOK=off SIM_CREATE_CONTEXTS=1
  COMMAND test_openacc hooked acc-init)

if(TARGET runup::fortran AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  runup_add_test_program(test_openacc_fortran recipe.f90 LINK runup::fortran runup_sim)
  target_compile_options(test_openacc_fortran PRIVATE -fopenacc -foffload=disable)
  target_link_options(test_openacc_fortran PRIVATE -fopenacc -foffload=disable)
  runup_add_job(NAME offload.fortran-12-ranks RANKS 12 SIM SHIM ENV SIM_DEVICES=12 TIMEOUT 180
    REJECT "runup:" COMMAND test_openacc_fortran)
else()
  runup_add_skip(offload.fortran-12-ranks "the Fortran module is not built (gfortran)")
endif()
