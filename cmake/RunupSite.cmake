# What a site expects beside a program: bash completion, and a module file.

if(RUNUP_BUILD_TOOLS)
  install(FILES cmake/site/completion.bash RENAME runup
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endif()

# The module file finds the prefix from its own place, so that the prefix can be moved.
set(module_folder "${CMAKE_INSTALL_DATADIR}/modulefiles/runup")
cmake_path(ABSOLUTE_PATH module_folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE full_folder)
file(RELATIVE_PATH module_to_prefix "${full_folder}" "${CMAKE_INSTALL_PREFIX}")

set(module_paths "")
function(runup_module_path wanted variable folder)
  if(wanted)
    set(module_paths "${module_paths}prepend-path ${variable} [file join $prefix {${folder}}]\n" PARENT_SCOPE)
  endif()
endfunction()
runup_module_path(${RUNUP_BUILD_TOOLS} PATH "${CMAKE_INSTALL_BINDIR}")
# A site loads a build without MPI for its command. Its library must not displace a program's own.
runup_module_path(${RUNUP_HAVE_MPI} LD_LIBRARY_PATH "${CMAKE_INSTALL_LIBDIR}")
runup_module_path(${RUNUP_BUILD_TOOLS} XDG_DATA_DIRS "${CMAKE_INSTALL_DATADIR}") # for the completion
runup_module_path(ON PKG_CONFIG_PATH "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
runup_module_path(${RUNUP_HAVE_MAN} MANPATH "${CMAKE_INSTALL_MANDIR}")
runup_module_path(${RUNUP_HAVE_PYTHON} PYTHONPATH "${RUNUP_INSTALL_PYTHONDIR}")

set(module_mpi "without MPI")
if(RUNUP_HAVE_MPI)
  set(module_mpi "with the MPI of ${MPI_C_COMPILER}")
endif()
configure_file(cmake/site/modulefile.in package/modulefile @ONLY)
if(NOT SKBUILD) # a Python environment is activated, not loaded
  install(FILES "${PROJECT_BINARY_DIR}/package/modulefile" DESTINATION "${module_folder}"
    RENAME ${PROJECT_VERSION})
endif()
