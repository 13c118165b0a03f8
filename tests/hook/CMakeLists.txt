# The library that starts runup from inside MPI_Init, for programs that are not changed.
if(NOT TARGET runup_hook OR RUNUP_DEVICE STREQUAL "host")
  return()
endif()

runup_add_test_program(test_unchanged unchanged.c LINK runup_sim MPI::MPI_C ${CMAKE_DL_LIBS})
runup_add_test_program(test_linked_hook unchanged.c
  LINK runup::hook runup_sim MPI::MPI_C ${CMAKE_DL_LIBS})
runup_add_test_program(test_hook_with_runup with_runup.c LINK runup runup_sim MPI::MPI_C)
add_dependencies(test_unchanged runup_hook)

set(hooked RANKS 2 SIM SHIM PRELOAD runup_hook)
set(rank_0 "rank 0: device 0, contexts 1, KOKKOS_DEVICE_ID 0, KOKKOS_MAP_DEVICE_ID_BY unset")
set(rank_1 "rank 1: device 1, contexts 1, KOKKOS_DEVICE_ID 1, KOKKOS_MAP_DEVICE_ID_BY unset")

runup_add_job(NAME hook.mpi-init ${hooked} ENV KOKKOS_MAP_DEVICE_ID_BY=mpi_rank REJECT "runup:"
  EXPECT "${rank_0}, bound before MPI" "${rank_1}, bound before MPI, threads single, arguments 3"
  COMMAND test_unchanged MPI_Init --kokkos-num-threads=1)
runup_add_job(NAME hook.program-calls-runup-init ${hooked} REJECT "runup:"
  COMMAND test_hook_with_runup)

runup_add_job(NAME hook.late-mask ${hooked} RANKS 3 ENV LATE_MASK=%r TAKES_DEVICE_0=1
  EXPECT "warning .mask-ignored.[^\n]*CUDA_VISIBLE_DEVICES=\"[12]\"[^\n]*device 0"
  REJECT "mask-ignored.*mask-ignored" COMMAND test_unchanged)
runup_add_job(NAME hook.late-mask.names-the-same-device ${hooked} ENV LATE_MASK=%r REJECT "runup:"
  COMMAND test_unchanged)

# Beside a tracing tool, and in a serial child of a rank.
add_library(counting_tool SHARED counting_tool.c)
target_link_libraries(counting_tool PRIVATE MPI::MPI_C)
add_library(stub_of_mpi SHARED serial_child.c)
target_compile_definitions(stub_of_mpi PRIVATE STUB)
set_target_properties(counting_tool stub_of_mpi PROPERTIES C_VISIBILITY_PRESET default)
runup_add_test_program(test_serial_child serial_child.c LINK stub_of_mpi)
# This child reaches its stub through another library, so a preloaded library's MPI would come first.
add_library(serial_solver SHARED serial_child.c)
target_link_libraries(serial_solver PRIVATE stub_of_mpi)
target_compile_definitions(serial_solver PRIVATE SOLVER)
set_target_properties(serial_solver PROPERTIES C_VISIBILITY_PRESET default)
runup_add_test_program(test_indirect_child serial_child.c LINK serial_solver DEFINE USES_SOLVER)
runup_add_test_program(test_parent parent.c LINK MPI::MPI_C)
if(NOT RUNUP_SANITIZE) # the sanitizer's dlopen ignores the command's run path
  runup_add_job(NAME hook.preload-is-set-twice RANKS 1 SIM ENV TWICE=$<TARGET_FILE:stub_of_mpi>
    EXPECT "^[^\n]*librunup_staging.so:[^\n]*libstub_of_mpi.so\n$"
    COMMAND test_parent $<TARGET_FILE:runup_cli> stage -- printenv LD_PRELOAD)
  runup_add_job(NAME hook.exec-staging-without-gpu RANKS 2 SIM ENV SIM_DEVICES=0 EXPECT "warning .no-device"
    COMMAND runup_cli exec --staging -- $<TARGET_FILE:test_parent> /bin/true)
endif()
foreach(library hook staging)
  runup_add_job(NAME hook.indirect-child.${library} RANKS 2 SIM PRELOAD runup_${library} ENV RUNUP_DEVICE_MPI=off
    TIMEOUT 20 EXPECT "(the stub gave 20.*){2}" COMMAND test_parent $<TARGET_FILE:test_indirect_child>)
  set(traced RANKS 2 SIM SHIM ENV RUNUP_CHECK_OPS=collectives REJECT "runup: (warning|error)"
    EXPECT "${rank_1}" "(saw 1 start, and: Barrier[.].*){2}" COMMAND test_unchanged)
  runup_add_job(NAME hook.before-a-tool.${library} PRELOAD runup_${library} counting_tool ${traced})
  runup_add_job(NAME hook.behind-a-tool.${library} PRELOAD counting_tool runup_${library} ${traced})
  runup_add_job(NAME hook.serial-child.${library} RANKS 2 SIM PRELOAD runup_${library} ENV SIM_LOG=1
    EXPECT "^(the stub gave 20[[:space:]]*){2}$" COMMAND test_serial_child)
endforeach()
runup_add_job(NAME hook.stub-behind-mpi RANKS 2 SIM PRELOAD runup_hook ${MPI_C_LIBRARIES} stub_of_mpi
  ENV RUNUP_DEVICE_MPI=off EXPECT "${rank_0}" "${rank_1}" COMMAND test_unchanged)
runup_add_job(NAME hook.calls-only-pmpi NO_LAUNCHER EXPECT " PMPI_Allreduce" REJECT " MPI_[A-Z][a-z]"
  COMMAND "${CMAKE_NM}" --dynamic --undefined-only $<TARGET_FILE:runup_hook>)

# Each MPI's Fortran bindings reach C in their own way.
if(RUNUP_HAVE_FORTRAN)
  find_package(MPI QUIET COMPONENTS Fortran) # as ../fortran has found it
endif()
if(TARGET MPI::MPI_Fortran AND MPI_Fortran_HAVE_F08_MODULE)
  set(placed "rank 0 of 2: device 0, KOKKOS_DEVICE_ID 0" "rank 1 of 2: device 1, KOKKOS_DEVICE_ID 1")
  foreach(binding MPIF_H USE_MPI USE_MPI_F08)
    string(TOLOWER ${binding} name)
    runup_add_test_program(test_${name} unchanged.F90 LINK runup_sim MPI::MPI_Fortran DEFINE ${binding})
  endforeach()
  set(fortran RANKS 2 SIM ENV RUNUP_DEVICE_MPI=off EXPECT ${placed} REJECT "runup:")
  runup_add_job(NAME hook.fortran-mpif-h ${fortran} PRELOAD runup_hook COMMAND test_mpif_h)
  runup_add_job(NAME hook.fortran-mpi ${fortran} PRELOAD runup_hook COMMAND test_use_mpi threads)
  runup_add_job(NAME hook.fortran-f08 ${fortran} PRELOAD runup_hook COMMAND test_use_mpi_f08)

  runup_add_test_program(test_linked_hook_f08 unchanged.F90 LINK runup_sim MPI::MPI_Fortran runup::hook
    DEFINE USE_MPI_F08)
  runup_add_job(NAME hook.fortran-f08-linked ${fortran} COMMAND test_linked_hook_f08 threads)
elseif(RUNUP_TEST_FULL AND RUNUP_WITH_FORTRAN)
  runup_add_skip(hook.fortran "a Fortran compiler for this MPI is missing (gfortran)")
endif()

if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME hook.mpi-init-thread ${hooked} REJECT "runup:"
  EXPECT "${rank_1}, bound before MPI, threads multiple" COMMAND test_unchanged MPI_Init_thread)
runup_add_job(NAME hook.thread-level-not-granted ${hooked} ENV SHIM_THREAD_LEVEL=single
  EXPECT "${rank_1}, bound before MPI, threads single" COMMAND test_unchanged MPI_Init_thread)
runup_add_job(NAME hook.late-mask.hides-all ${hooked} ENV LATE_MASK= REJECT "runup:" COMMAND test_unchanged)
if(RUNUP_DEVICE STREQUAL "cuda" AND RUNUP_HAVE_HWLOC)
  runup_add_job(NAME hook.exclusive-devices-keep-their-ranks ${hooked} ENV ${two_domains} SIM_COMPUTE_MODE=3 SIM_JOB=1
    EXPECT "${rank_0}" "${rank_1}" COMMAND ${pinned} 1:0 $<TARGET_FILE:test_unchanged>)
endif()
runup_add_job(NAME hook.mpi-first ${hooked} ENV RUNUP_ORDER=mpi-first SIM_ABORT_BEFORE_MPI=1
  EXPECT "${rank_1}, bound after MPI" COMMAND test_unchanged no-arguments)
runup_add_job(NAME hook.linked RANKS 2 SIM ENV RUNUP_DEVICE_MPI=off
  EXPECT "${rank_0}" "${rank_1}" COMMAND test_linked_hook)
runup_add_job(NAME hook.follows-settings ${hooked} ENV RUNUP_DEVICE_MAP=3,2 RUNUP_REPORT=summary
  EXPECT "rank 0: device 3, contexts 1, KOKKOS_DEVICE_ID 3" "works: self, on-node" COMMAND test_unchanged)

runup_add_job(NAME hook.promises-no-fallback ${hooked} ENV SHIM_FAULT=zeros,op=p2p
  EXPECT "warning .device-mpi-broken.*${hooks_remedy}" "${rank_1}"
  REJECT "${falls_back}" COMMAND test_unchanged)
runup_add_job(NAME hook.required-and-broken ${hooked} FAILS
  ENV SHIM_FAULT=zeros,op=p2p RUNUP_DEVICE_MPI=require
  EXPECT "error .device-mpi-broken" REJECT "contexts" "broken.*mpi-broken" COMMAND test_unchanged)
runup_add_job(NAME hook.one-rank-without-gpu ${hooked} FAILS
  ENV SIM_DEVICES_RANK1=0 RUNUP_REPORT=off RUNUP_GPU=require
  EXPECT "error .no-device.*rank 1" REJECT "contexts" "no-device.*no-device" COMMAND test_unchanged)
runup_add_job(NAME hook.off ${hooked} ENV RUNUP_HOOK=off REJECT "runup:"
  EXPECT "rank 1: device -1, contexts 0, KOKKOS_DEVICE_ID unset" COMMAND test_unchanged)
runup_add_job(NAME hook.optional-gpu ${hooked} ENV SIM_DEVICES=0
  EXPECT "warning .no-device" "rank 1: device -1, contexts 0, KOKKOS_DEVICE_ID unset" COMMAND test_unchanged)

runup_add_job(NAME hook.runup-init-after-mpi-init ${hooked} ENV SIM_DEVICES=1
  EXPECT "device-shared" REJECT "device-shared.*device-shared" COMMAND test_hook_with_runup own-mpi)
runup_add_job(NAME hook.no-mpi-at-all NO_LAUNCHER SIM PRELOAD runup_hook
  ENV SIM_LOG=1 RUNUP_GPU=nonsense EXPECT "^id=[[:space:]]*$"
  COMMAND sh -c "env true && echo id=$KOKKOS_DEVICE_ID")

find_program(mpich_compiler mpicc.mpich)
if(RUNUP_TEST_MPI STREQUAL "openmpi4" AND mpich_compiler AND NOT RUNUP_SANITIZE)
  add_custom_command(OUTPUT with_mpich DEPENDS unchanged.c runup_sim VERBATIM
    COMMAND "${mpich_compiler}" -D_GNU_SOURCE "-I${PROJECT_SOURCE_DIR}/tests/sim" -o with_mpich
      "${CMAKE_CURRENT_SOURCE_DIR}/unchanged.c" $<TARGET_FILE:runup_sim>)
  add_custom_target(test_hook_with_mpich ALL DEPENDS with_mpich)
  runup_add_job(NAME hook.other-mpi NO_LAUNCHER SIM PRELOAD runup_hook
    EXPECT "hook-other-mpi.*libmpich" "rank 0: device -1, contexts 0"
    COMMAND "${CMAKE_CURRENT_BINARY_DIR}/with_mpich")
endif()
