# The Python package. It has no compiled part, so one copy serves every Python from 3.9 on.
if(NOT RUNUP_HAVE_PYTHON)
  return()
endif()

set(RUNUP_INSTALL_PYTHONDIR "" CACHE STRING
  "Where the Python package goes in the prefix (lib/pythonX.Y/site-packages)")
if(SKBUILD_PROJECT_NAME STREQUAL "runup") # pip knows where packages go
  set(RUNUP_INSTALL_PYTHONDIR "${SKBUILD_PLATLIB_DIR}")
elseif(NOT RUNUP_INSTALL_PYTHONDIR)
  set(RUNUP_INSTALL_PYTHONDIR lib/python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}/site-packages)
endif()
set(RUNUP_INSTALL_PYTHONDIR "${RUNUP_INSTALL_PYTHONDIR}" PARENT_SCOPE)

function(runup_write_build_module file library_folder)
  file(GENERATE OUTPUT "${file}" CONTENT "VERSION = \"${PROJECT_VERSION}\"
LIBRARY = \"${library_folder}/$<TARGET_SONAME_FILE_NAME:runup>\"\n")
endfunction()

set(sources __init__.py _answers.py _ending.py _job.py _library.py _mpi.py _options.py _queries.py
  _types.py py.typed)
list(TRANSFORM sources PREPEND runup/)

# The build folder has a package too, in python/.
foreach(source IN LISTS sources)
  configure_file(${source} "${PROJECT_BINARY_DIR}/python/${source}" COPYONLY)
endforeach()
runup_write_build_module("${PROJECT_BINARY_DIR}/python/runup/_build.py" src)

runup_write_build_module(installed/_build.py "${CMAKE_INSTALL_LIBDIR}")
install(FILES ${sources} "${CMAKE_CURRENT_BINARY_DIR}/installed/_build.py"
  DESTINATION "${RUNUP_INSTALL_PYTHONDIR}/runup")
