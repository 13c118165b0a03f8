# The Python package: from the build folder, beside mpi4py, and as pip installs it.
if(RUNUP_SANITIZE OR RUNUP_TEST_GPU_KOKKOS OR RUNUP_LIBRARY_TYPE STREQUAL "STATIC" OR NOT RUNUP_WITH_PYTHON)
  return()
elseif(NOT RUNUP_HAVE_PYTHON)
  runup_add_skip(python "Python 3.9 or later is missing (python3)")
  return()
endif()

set(package ENV "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
set(cases "${CMAKE_CURRENT_SOURCE_DIR}/cases.py")
set(main_job "${CMAKE_CURRENT_SOURCE_DIR}/main_job.py")
set(python "${Python3_EXECUTABLE}")
set(debian_python "") # it has Debian's mpi4py, which uses Open MPI
if(EXISTS /usr/lib/python3/dist-packages/mpi4py)
  set(debian_python /usr/bin/python3)
endif()

# runup_add_case(case argument [keywords...]) runs that function of cases.py with ${python}.
function(runup_add_case case argument)
  string(JOIN . name python ${case} ${argument})
  if(NOT FAILS IN_LIST ARGN)
    list(APPEND ARGN EXPECT "the case has ended")
  endif()
  runup_add_job(NAME ${name} SIM ${package} ${ARGN} COMMAND "${python}" "${cases}" ${case} ${argument})
endfunction()

set(ends_job RANKS 2 FAILS UNSET PYTHONUNBUFFERED EXPECT "not flushed yet" REJECT "rank 0 went on")
set(gives_up ${ends_job} STATUS 7 ENV RUNUP_TIMEOUT=3 EXPECT "runup: [^\n]*rank 1[^\n]* 7[^0-9].*RUNUP_TIMEOUT")
set(all_exit RANKS 2 FAILS STATUS 3 EXPECT "rank 0 has written its results" REJECT "runup:")

# These depend on the MPI and the back end.
if(RUNUP_DEVICE STREQUAL "host")
  runup_add_job(NAME python.host RANKS ${up_to_two} ${package}
    EXPECT "rank 0 of ${up_to_two} on the host: False" COMMAND "${python}" "${main_job}")
else()
  runup_add_case(options-and-threads "" RANKS ${up_to_two})
  runup_add_case(one-rank-raises runup-first ${ends_job} EXPECT "ValueError: rank 1 alone")
  runup_add_case(one-rank-exits runup-first ${gives_up})
  runup_add_case(one-rank-exits-without-block runup-first ${gives_up})
  runup_add_case(exit-is-caught-early runup-first RANKS 2 ENV RUNUP_TIMEOUT=3)
  runup_add_case(all-ranks-exit runup-first ${all_exit})
endif()
if(RUNUP_DEVICE STREQUAL "cuda" AND RUNUP_WITH_MPI)
  set(pool_fails RANKS 2 SIM SHIM ${package} ENV SHIM_FAULT=flip,kind=pool RUNUP_CHECK_POOL=self REJECT Kokkos)
  runup_add_job(NAME python.pool-remedy ${pool_fails} EXPECT MemoryAsyncPool COMMAND "${python}" "${main_job}")
  runup_add_job(NAME python.pool-remedy.within-julia ${pool_fails} PRELOAD runup_sim_julia
    EXPECT JULIA_CUDA_MEMORY_POOL=none COMMAND "${python}" "${main_job}")
endif()
if(RUNUP_TEST_MPI STREQUAL "mpich" AND debian_python)
  runup_add_job(NAME python.other-mpi NO_LAUNCHER ${package} EXPECT "the case has ended"
    COMMAND ${debian_python} "${cases}" other-mpi)
endif()
if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME python.mirror NO_LAUNCHER ${package} EXPECT "[0-9][0-9] structs and [0-9][0-9] enum"
  COMMAND "${python}" "${CMAKE_CURRENT_SOURCE_DIR}/mirror.py"
    "${PROJECT_SOURCE_DIR}/include/runup/runup.h" "${PROJECT_SOURCE_DIR}/include/runup/runup_mpi.h"
    "${PROJECT_SOURCE_DIR}/src/api/own_tools.h")
runup_add_case(before-init "" NO_LAUNCHER)
runup_add_case(bad-keywords "" NO_LAUNCHER)
runup_add_case(failed-init "" RANKS ${up_to_two})
if(RUNUP_HAVE_HWLOC)
  runup_add_job(NAME python.plan NO_LAUNCHER ${package} EXPECT "the case has ended"
    COMMAND "${python}" "${cases}" plan "${two_domains_xml}")
endif()
if(RUNUP_DEVICE STREQUAL "host" OR NOT RUNUP_HAVE_MPI)
  return()
endif()

runup_add_case(several-devices "" RANKS 2 EXPECT "has .0, 1." "has .2, 3.")
runup_add_case(collectives "" RANKS 2 SHIM EXPECT "rank 1 on" "ZeroDivisionError")
runup_add_case(never-closed "" RANKS 2)
runup_add_case(exit-is-caught runup-first RANKS 2)
runup_add_case(all-ranks-recover runup-first RANKS 2)

set(RUNUP_TEST_PIP_ROOT "" CACHE PATH "Prefix of a Python that has pip and scikit-build-core")
find_package(Git QUIET)
if(NOT RUNUP_TEST_PIP_ROOT OR NOT GIT_FOUND)
  runup_add_skip(python.pip "this needs git, and a Python with scikit-build-core (set RUNUP_TEST_PIP_ROOT)")
else()
  string(SHA1 id "${PROJECT_BINARY_DIR}")
  string(SUBSTRING ${id} 0 12 id)
  set(work /tmp/runup-pip-${id})
  set(fixture ${RUNUP_TEST_PREFIX}python.pip)
  string(TOUPPER ${RUNUP_DEVICE} DEVICE)
  set(defines RUNUP_BACKEND=${RUNUP_DEVICE} "MPI_C_COMPILER=${MPI_C_COMPILER}"
    "RUNUP_${DEVICE}_INCLUDE_DIR=${RUNUP_${DEVICE}_INCLUDE_DIR}")
  list(TRANSFORM defines PREPEND -Ccmake.define.)
  runup_add_job(NAME python.pip.install NO_LAUNCHER TIMEOUT 900 PROPERTY FIXTURES_SETUP ${fixture}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install.sh" "${RUNUP_TEST_PIP_ROOT}/bin/python3" ${work}
      ${defines} -Ccmake.build-type=Debug)
  runup_add_job(NAME python.pip.clean NO_LAUNCHER PROPERTY FIXTURES_CLEANUP ${fixture} COMMAND rm -rf ${work})
  set(installed RANKS 2 SIM UNSET PYTHONPATH PROPERTY FIXTURES_REQUIRED ${fixture})
  runup_add_job(NAME python.pip.main-job ${installed} SHIM
    EXPECT "rank 0 of 2 on 0000:a0:00.0: True" "rank 1 of 2 on 0000:a1:00.0: True" "from ${work}/env"
    COMMAND ${work}/env/bin/python "${main_job}")
  runup_add_job(NAME python.pip.command ${installed} EXPECT "rank 1 of 2 on 0000:a1:00.0" "device-mpi-staged"
    COMMAND ${work}/env/bin/runup exec --staging -- ${work}/env/bin/python "${main_job}")
endif()

if(NOT RUNUP_TEST_MPI STREQUAL "openmpi4")
  return()
elseif(NOT debian_python)
  runup_add_skip(python.mpi4py "mpi4py is missing (python3-mpi4py)")
  return()
endif()
set(python ${debian_python})
foreach(order runup-first mpi4py-first mpi4py-waits)
  runup_add_case(with-mpi4py ${order} RANKS 2 EXPECT "rank 0 has the sum 2 at exit" "rank 1 has the sum 2 at exit")
endforeach()
runup_add_case(part-of-the-world "" RANKS 2)
runup_add_case(query-while-closing "" ENV MALLOC_PERTURB_=165)
runup_add_case(all-ranks-recover mpi4py-first RANKS 2)
runup_add_case(one-rank-recovers mpi4py-first RANKS 2)
runup_add_case(one-rank-raises mpi4py-first ${ends_job} EXPECT "ValueError: rank 1 alone")
runup_add_case(one-rank-raises-after-block mpi4py-first ${ends_job} EXPECT "ValueError: rank 1 alone")
runup_add_case(one-rank-exits mpi4py-first ${gives_up})
runup_add_case(all-ranks-exit mpi4py-first ${all_exit})
runup_add_case(exit-is-caught mpi4py-first RANKS 2)
