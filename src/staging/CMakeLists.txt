if(NOT RUNUP_HAVE_STAGING)
  return()
endif()

include(wrappers/generate.cmake)
runup_add_hook(staging "${CMAKE_CURRENT_SOURCE_DIR}/staging.map"
  buffer_call.c buffer_use.c costs.c direct_calls.c early_delivery.c freed_requests.c layer.c messages.c
  own_mpi.c request_call.c slow_note.c staged_buffer.c transfer.c transfer_table.c
  claim/queries.c
  datatypes/flatten.c datatypes/layout.c datatypes/strips.c datatypes/type_cache.c
  datatypes/type_contents.c datatypes/type_parts.c
  memory/block_copy.c memory/buffer_location.c memory/copies.c memory/host_pool.c
  watch/call_site.c watch/crash.c watch/races.c watch/summary.c watch/watch.c
  wrappers/life_cycle.c "${CMAKE_CURRENT_BINARY_DIR}/wrappers/wrappers.c")
target_compile_definitions(runup_staging PRIVATE RU_HOOK_STAGES)
set_target_properties(runup_staging PROPERTIES C_VISIBILITY_PRESET hidden)
# So that a wrapper can finish its call when the program's error handler throws.
target_compile_options(runup_staging PRIVATE $<$<C_COMPILER_ID:GNU,Clang,IntelLLVM,CrayClang>:-fexceptions>)

add_subdirectory(claim)

# Every call on host memory passes through here too. Optimising across files, and clearing a call's
# description without x86's string instruction, take a third off what direct_bench says it pays.
include(CheckCCompilerFlag)
include(CheckIPOSupported)
check_ipo_supported(RESULT can_optimise_across_files LANGUAGES C)
set_target_properties(runup_staging PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${can_optimise_across_files})
set(CMAKE_REQUIRED_QUIET ON)
set(flag -mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign)
check_c_compiler_flag(${flag} RUNUP_HAVE_MEMSET_STRATEGY)
if(RUNUP_HAVE_MEMSET_STRATEGY)
  target_compile_options(runup_staging PRIVATE ${flag})
endif()
