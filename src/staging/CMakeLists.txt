if(NOT RUNUP_HAVE_STAGING)
  return()
endif()

runup_add_hook(staging "${CMAKE_CURRENT_SOURCE_DIR}/staging.map"
  buffer_location.c buffer_use.c call_end.c copies.c flatten.c freed_requests.c layer.c layout.c
  mpi_call.c pinned_pool.c request_call.c staged_buffer.c strips.c transfer.c transfer_table.c
  type_contents.c wrappers.c)
target_compile_definitions(runup_staging PRIVATE RU_HOOK_STAGES)
set_target_properties(runup_staging PROPERTIES C_VISIBILITY_PRESET hidden)
