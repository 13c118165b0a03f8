# A program that is linked with another MPI than runup's.
if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  set(other_compiler mpicc.mpich)
  set(libraries "/[^ ]*/libmpi[.]so[^\n]* /[^ ]*/libmpich")
elseif(RUNUP_TEST_MPI STREQUAL "mpich")
  set(other_compiler mpicc.openmpi)
  set(libraries "/[^ ]*/libmpi(ch|_abi)[^\n]* /[^ ]*/libmpi[.]so")
else()
  return()
endif()
find_program(other_compiler_path ${other_compiler} NO_CACHE)
get_target_property(library_type runup TYPE)
if(NOT other_compiler_path OR NOT library_type STREQUAL "SHARED_LIBRARY")
  return()
endif()

list(GET MPI_C_LIBRARIES 0 own_folder)
cmake_path(GET own_folder PARENT_PATH own_folder)
set(compile "${other_compiler_path}" "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_BINARY_DIR}/include"
  "${CMAKE_CURRENT_SOURCE_DIR}/other_mpi.c" $<TARGET_FILE:runup> -Wl,--allow-shlib-undefined
  -Xlinker -rpath -Xlinker $<TARGET_FILE_DIR:runup>)
add_custom_command(OUTPUT other_first own_first DEPENDS other_mpi.c runup VERBATIM
  COMMAND ${compile} -o other_first
  COMMAND ${compile} -o own_first -Wl,--no-as-needed ${MPI_C_LIBRARIES} -Xlinker -rpath -Xlinker ${own_folder})
add_custom_target(test_guest_other_mpi ALL DEPENDS other_first own_first)

set(alone NO_LAUNCHER SIM ENV RUNUP_DEVICE_MPI=off)
runup_add_job(NAME guest.other-mpi ${alone} EXPECT "error .other-mpi.[^\n]*${libraries}" "status 6" REJECT Julia external_
  COMMAND "${CMAKE_CURRENT_BINARY_DIR}/other_first")
runup_add_job(NAME guest.other-mpi.julia ${alone} PRELOAD runup_sim_julia EXPECT use_system_binary
  COMMAND "${CMAKE_CURRENT_BINARY_DIR}/other_first")
runup_add_job(NAME guest.other-mpi.conda ${alone} EXPECT "external_" COMMAND sh -c [[
  mkdir -p "$0.env/lib" "$0.env/conda-meta" &&
  ln -sf $(ldd "$0" | grep -m 1 -o '/[^ ]*/libmpi[^ ]*') "$0.env/lib" &&
  LD_LIBRARY_PATH="$0.env/lib:$LD_LIBRARY_PATH" exec "$0"]] "${CMAKE_CURRENT_BINARY_DIR}/other_first")
runup_add_job(NAME guest.other-mpi.running ${alone} EXPECT "error .other-mpi" "status 6"
  COMMAND "${CMAKE_CURRENT_BINARY_DIR}/other_first" communicator)
runup_add_job(NAME guest.other-mpi.behind-ours ${alone} EXPECT "warning .other-mpi.[^\n]*${libraries}" "status 0"
  COMMAND "${CMAKE_CURRENT_BINARY_DIR}/own_first")

# Never built. It puts the file in the compilation database, from which clang-tidy takes its flags.
add_library(test_guest_other_mpi_flags OBJECT EXCLUDE_FROM_ALL other_mpi.c)
target_link_libraries(test_guest_other_mpi_flags PRIVATE runup MPI::MPI_C)
