# Finds the launcher that belongs to this build's MPI, and tells which MPI that is.
set(RUNUP_TEST_MPI none)
set(RUNUP_TEST_MPI_CUDA OFF)
if(NOT RUNUP_HAVE_MPI)
  return()
endif()

# FindMPI takes the first mpiexec on the path, which may be another MPI's. So follow mpicc through
# Debian's alternatives to its own name, such as mpicc.mpich, and look beside it.
find_program(wrapper "${MPI_C_COMPILER}" NO_CACHE)
while(wrapper MATCHES "/mpi(cc)?$" AND IS_SYMLINK "${wrapper}")
  file(READ_SYMLINK "${wrapper}" link)
  if(NOT link MATCHES "^/.*/mpi[^/]*$")
    break()
  endif()
  set(wrapper "${link}")
endwhile()
string(REGEX REPLACE "/mpicc(_abi)?([^/]*)$" "/mpiexec\\2" launcher "${wrapper}")
if(launcher STREQUAL wrapper OR NOT EXISTS "${launcher}")
  set(launcher "${MPIEXEC_EXECUTABLE}")
endif()
set(RUNUP_TEST_LAUNCHER "${launcher}" CACHE FILEPATH "The mpiexec that starts the tests")

execute_process(COMMAND "${RUNUP_TEST_LAUNCHER}" --version
  OUTPUT_VARIABLE version ERROR_QUIET TIMEOUT 30)
if(version MATCHES "\\(Open ?(RTE|MPI)\\) [1-4]\\.")
  set(RUNUP_TEST_MPI openmpi4)
elseif(version MATCHES "\\(Open MPI\\)")
  set(RUNUP_TEST_MPI openmpi5)
elseif(version MATCHES "HYDRA")
  set(RUNUP_TEST_MPI mpich)
else()
  set(RUNUP_TEST_MPI other)
endif()

if(RUNUP_TEST_MPI MATCHES "^openmpi")
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
  set(CMAKE_REQUIRED_QUIET ON)
  check_c_source_compiles("#include <mpi.h>
    #include <mpi-ext.h>
    _Static_assert(MPIX_CUDA_AWARE_SUPPORT, \"\");
    int main(void) { return 0; }" RUNUP_MPI_BUILT_WITH_CUDA)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(RUNUP_MPI_BUILT_WITH_CUDA)
    set(RUNUP_TEST_MPI_CUDA ON)
  endif()
endif()
