# As a subproject, runup follows its parent's MPI and Kokkos.
if(NOT RUNUP_TEST_FULL OR RUNUP_SANITIZE)
  return()
endif()

# Never built: it puts the framework into compile_commands.json, for editors and clang-tidy.
add_library(framework OBJECT EXCLUDE_FROM_ALL project/main.cpp)
target_link_libraries(framework PRIVATE runup_objects)

# as_subproject(name steps CONFIGURES|FAILS|RUNS|RUN_FAILS words option...). A blank in `words` stands
# for any white space, since CMake wraps its messages. No job has the simulated GPU, or can see a real one.
function(as_subproject name steps outcome words)
  set(script [["$0" -B "$TMPDIR/build" "$@"]])
  if(outcome MATCHES "^RUN")
    string(APPEND script [[ && "$0" --build "$TMPDIR/build" && echo Now running: &&
      "$TMPDIR/build/framework"]])
  endif()
  string(REGEX MATCH FAILS verdict ${outcome})
  string(REPLACE " " "[ \n]+" pattern "${words}")
  runup_add_job(NAME subproject.${name} NO_LAUNCHER ${verdict} EXPECT "${pattern}" TIMEOUT 300
    ENV CUDA_VISIBLE_DEVICES=-1
    COMMAND sh -c "${script}" "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_SOURCE_DIR}/project"
      -G "${CMAKE_GENERATOR}" "-DRUNUP=${PROJECT_SOURCE_DIR}" "-DSTEPS=${steps}" ${ARGN})
endfunction()

find_program(other_mpicxx mpicxx.mpich NO_CACHE)
if(RUNUP_TEST_MPI MATCHES "^openmpi" AND other_mpicxx)
  set(mpich -DMPI_CXX_COMPILER=mpicxx.mpich -DRUNUP_BACKEND=host -DRUNUP_WITH_KOKKOS=OFF)
  as_subproject(parents-mpi "mpi;runup" RUNS "ran on the CPU with MPICH" ${mpich})
  as_subproject(parents-mpi-found-later "runup;mpi" CONFIGURES "MPI: [0-9.]+ [^ ]*mpicc.mpich" ${mpich})
  as_subproject(parents-compiler-is-a-wrapper runup CONFIGURES "MPI: [0-9.]+ [^ ]*mpicc.mpich"
    -DCMAKE_CXX_COMPILER=mpicxx.mpich -DRUNUP_WITH_KOKKOS=OFF)
  as_subproject(two-mpis "mpi;runup" FAILS "runup uses another MPI" ${mpich}
    "-DMPI_C_COMPILER=${MPI_C_COMPILER}")
else()
  runup_add_skip(subproject.parents-mpi "this needs both Open MPI and MPICH (libmpich-dev)")
endif()

if(NOT RUNUP_HAVE_KOKKOS OR NOT RUNUP_DEVICE STREQUAL "cuda")
  return()
endif()
set(installed -DRUNUP_WITH_MPI=OFF "-DKokkos_DIR=${RUNUP_KOKKOS_FOLDER}"
  "-DRUNUP_CUDA_INCLUDE_DIR=${RUNUP_CUDA_INCLUDE_DIR}")
set(too_early "added before this project's Kokkos")
as_subproject(before-own-kokkos "runup;own-kokkos" FAILS "${too_early}.*took another" ${installed})
as_subproject(before-other-kokkos "runup;other-kokkos" FAILS "${too_early}.*took another" ${installed})
as_subproject(before-the-same-kokkos "runup;installed-kokkos" CONFIGURES "Generating done" ${installed})
as_subproject(before-the-only-kokkos "runup;own-kokkos" CONFIGURES "Warning.*${too_early}"
  -DRUNUP_WITH_MPI=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON)

as_subproject(before-a-siblings-kokkos "runup;sibling" FAILS "${too_early}.*took another" -DRUNUP_WITH_MPI=OFF)

set(silent_cpu_job "back end: cuda.*Now running: ran on the CPU")
as_subproject(cpu-code "installed-kokkos;runup" RUNS "${silent_cpu_job}" ${installed})
as_subproject(cpu-code-with-kokkos-left-out "runup;installed-kokkos" RUNS "${silent_cpu_job}" ${installed}
  -DRUNUP_WITH_KOKKOS=OFF)
as_subproject(perhaps-a-cpu-code runup RUNS "warning .no-device.*ran on the CPU" ${installed})
as_subproject(gpu-code-with-host-kokkos "installed-kokkos;runup;cuda" RUN_FAILS "Now running:.*error .no-device"
  ${installed})
