if(NOT RUNUP_HAVE_STAGING)
  return()
endif()

runup_add_hook(staging "${CMAKE_CURRENT_SOURCE_DIR}/staging.map"
  buffer_location.c buffer_use.c call_end.c copies.c flatten.c freed_requests.c layer.c layout.c
  lock.c mpi_call.c pinned_pool.c request_call.c staged_buffer.c strips.c transfer.c transfer_table.c
  type_contents.c wrappers.c)
target_compile_definitions(runup_staging PRIVATE RU_HOOK_STAGES)
set_target_properties(runup_staging PROPERTIES C_VISIBILITY_PRESET hidden)

# Every MPI call of the program passes through here. Optimising across files, and clearing a call's
# description without x86's string instruction, both shorten the time that it adds.
include(CheckCCompilerFlag)
include(CheckIPOSupported)
check_ipo_supported(RESULT can_optimise_across_files LANGUAGES C)
set_target_properties(runup_staging PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${can_optimise_across_files})
set(CMAKE_REQUIRED_QUIET ON)
check_c_compiler_flag(-mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign RUNUP_HAVE_MEMSET_STRATEGY)
if(RUNUP_HAVE_MEMSET_STRATEGY)
  target_compile_options(runup_staging PRIVATE -mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign)
endif()
