target_sources(runup_objects PRIVATE offload.c)
foreach(runtime OPENACC OPENMP)
  if(RUNUP_HAVE_${runtime})
    string(TOLOWER ${runtime} file)
    target_sources(runup_objects PRIVATE ${file}.c)
    set_property(SOURCE offload.c TARGET_DIRECTORY runup_objects
      APPEND PROPERTY COMPILE_DEFINITIONS WITH_${runtime})
  endif()
endforeach()
