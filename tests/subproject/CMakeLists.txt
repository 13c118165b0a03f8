# As a subproject, runup follows its parent's MPI and Kokkos.
if(NOT RUNUP_TEST_FULL OR RUNUP_SANITIZE)
  return()
endif()

# Never built: it puts the framework into compile_commands.json, for editors and clang-tidy.
add_library(framework OBJECT EXCLUDE_FROM_ALL project/main.cpp)
target_link_libraries(framework PRIVATE runup_objects)

# No job has the simulated GPU, or can see a real one.
set(without_gpu NO_LAUNCHER TIMEOUT 300 ENV CUDA_VISIBLE_DEVICES=-1)

# Two commands for project/, whose option STEPS lists what its CMake file does, in order.
set(cmake "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_SOURCE_DIR}/project" -G "${CMAKE_GENERATOR}"
  "-DRUNUP=${PROJECT_SOURCE_DIR}")
set(configure sh -c [["$0" -B "$TMPDIR/build" "$@"]] ${cmake})
set(build_and_run sh -c [["$0" -B "$TMPDIR/build" "$@" && "$0" --build "$TMPDIR/build" && echo Now running: &&
      "$TMPDIR/build/framework"]] ${cmake})

find_program(other_mpicxx mpicxx.mpich NO_CACHE)
if(RUNUP_TEST_MPI MATCHES "^openmpi" AND other_mpicxx)
  set(mpich -DMPI_CXX_COMPILER=mpicxx.mpich -DRUNUP_BACKEND=host -DRUNUP_WITH_KOKKOS=OFF)
  runup_add_job(NAME subproject.parents-mpi ${without_gpu} EXPECT_WRAPPED "ran on the CPU with MPICH"
    COMMAND ${build_and_run} "-DSTEPS=mpi;runup" ${mpich})
  runup_add_job(NAME subproject.parents-mpi-found-later ${without_gpu}
    EXPECT_WRAPPED "MPI: [0-9.]+ [^ ]*mpicc.mpich" COMMAND ${configure} "-DSTEPS=runup;mpi" ${mpich})
  runup_add_job(NAME subproject.parents-compiler-is-a-wrapper ${without_gpu}
    EXPECT_WRAPPED "MPI: [0-9.]+ [^ ]*mpicc.mpich"
    COMMAND ${configure} -DSTEPS=runup -DCMAKE_CXX_COMPILER=mpicxx.mpich -DRUNUP_WITH_KOKKOS=OFF)
  runup_add_job(NAME subproject.two-mpis ${without_gpu} FAILS EXPECT_WRAPPED "runup uses another MPI"
    COMMAND ${configure} "-DSTEPS=mpi;runup" ${mpich} "-DMPI_C_COMPILER=${MPI_C_COMPILER}")
elseif(RUNUP_TEST_MPI MATCHES "^openmpi")
  runup_add_skip(subproject.parents-mpi "this needs MPICH beside Open MPI (libmpich-dev)")
endif()

if(NOT RUNUP_HAVE_KOKKOS OR NOT RUNUP_DEVICE STREQUAL "cuda")
  return()
endif()
set(installed -DRUNUP_WITH_MPI=OFF "-DKokkos_DIR=${RUNUP_KOKKOS_FOLDER}"
  "-DRUNUP_CUDA_INCLUDE_DIR=${RUNUP_CUDA_INCLUDE_DIR}")
runup_add_job(NAME subproject.after-own-kokkos ${without_gpu} EXPECT_WRAPPED "Kokkos: 4[.]6[.]1 for host"
  COMMAND ${configure} "-DSTEPS=own-kokkos;runup" ${installed})
set(too_early "added before this project's Kokkos")
runup_add_job(NAME subproject.before-own-kokkos ${without_gpu} FAILS
  EXPECT_WRAPPED "${too_early}.*took another"
  COMMAND ${configure} "-DSTEPS=runup;own-kokkos" ${installed})
runup_add_job(NAME subproject.before-other-kokkos ${without_gpu} FAILS
  EXPECT_WRAPPED "${too_early}.*took another"
  COMMAND ${configure} "-DSTEPS=runup;other-kokkos" ${installed})
runup_add_job(NAME subproject.before-the-same-kokkos ${without_gpu} EXPECT_WRAPPED "Generating done"
  COMMAND ${configure} "-DSTEPS=runup;installed-kokkos" ${installed})
runup_add_job(NAME subproject.before-the-only-kokkos ${without_gpu}
  EXPECT_WRAPPED "Warning.*${too_early}"
  COMMAND ${configure} "-DSTEPS=runup;own-kokkos" -DRUNUP_WITH_MPI=OFF
    -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON)

runup_add_job(NAME subproject.before-a-siblings-kokkos ${without_gpu} FAILS
  EXPECT_WRAPPED "${too_early}.*took another"
  COMMAND ${configure} "-DSTEPS=runup;sibling" -DRUNUP_WITH_MPI=OFF)

set(silent_cpu_job "back end: cuda.*Now running: ran on the CPU")
runup_add_job(NAME subproject.cpu-code ${without_gpu} EXPECT_WRAPPED "${silent_cpu_job}"
  COMMAND ${build_and_run} "-DSTEPS=installed-kokkos;runup" ${installed})
runup_add_job(NAME subproject.cpu-code-with-kokkos-left-out ${without_gpu}
  EXPECT_WRAPPED "${silent_cpu_job}"
  COMMAND ${build_and_run} "-DSTEPS=runup;installed-kokkos" ${installed} -DRUNUP_WITH_KOKKOS=OFF)
runup_add_job(NAME subproject.perhaps-a-cpu-code ${without_gpu}
  EXPECT_WRAPPED "warning .no-device.*ran on the CPU"
  COMMAND ${build_and_run} -DSTEPS=runup ${installed})
runup_add_job(NAME subproject.gpu-code-with-host-kokkos ${without_gpu} FAILS
  EXPECT_WRAPPED "Now running:.*error .no-device"
  COMMAND ${build_and_run} "-DSTEPS=installed-kokkos;runup;cuda" ${installed})
