if(NOT RUNUP_HAVE_STAGING)
  return()
endif()

runup_add_hook(staging "${CMAKE_CURRENT_SOURCE_DIR}/staging.map"
  buffer_call.c buffer_location.c buffer_use.c copies.c direct_calls.c flatten.c freed_requests.c
  host_pool.c layer.c layout.c messages.c request_call.c staged_buffer.c strips.c transfer.c
  transfer_table.c type_cache.c type_contents.c type_parts.c wrappers.c wrappers_without_buffers.c)
target_compile_definitions(runup_staging PRIVATE RU_HOOK_STAGES)
set_target_properties(runup_staging PROPERTIES C_VISIBILITY_PRESET hidden)
# So that a wrapper can finish its call when the program's error handler throws.
set_source_files_properties(wrappers.c PROPERTIES
  COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU,Clang,IntelLLVM,CrayClang>:-fexceptions>)
