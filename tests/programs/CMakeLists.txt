# Debian's own programs, which use Open MPI and no GPU. Each runs plainly, under the hook and under
# `runup exec`, and must print the same result to the last digit.
if(NOT RUNUP_TEST_FULL OR NOT RUNUP_BUILD_TOOLS OR NOT RUNUP_TEST_MPI STREQUAL "openmpi4"
    OR RUNUP_DEVICE STREQUAL "host" OR RUNUP_SANITIZE)
  return()
endif()

function(runup_add_real_program name)
  set(record "${CMAKE_CURRENT_SOURCE_DIR}/record.sh")
  set(file "${CMAKE_CURRENT_BINARY_DIR}/${name}.result")
  runup_add_job(NAME programs.${name}.plain RANKS 2 EXPECT "result -?[0-9]"
    COMMAND "${record}" write "${file}" ${ARGN})
  runup_add_job(NAME programs.${name}.hook RANKS 2 SIM PRELOAD runup_hook ENV RUNUP_REPORT=summary
    EXPECT "unchanged" "2 ranks on 1 node" "before MPI_Init" "warning .device-mpi-broken"
    COMMAND "${record}" compare "${file}" ${ARGN})
  runup_add_job(NAME programs.${name}.exec RANKS 2 SIM EXPECT "unchanged" "shown 0" "shown 1"
    REJECT "runup:" COMMAND runup_cli exec --
      sh -c [[echo "shown $CUDA_VISIBLE_DEVICES$ROCR_VISIBLE_DEVICES" && exec "$@"]] sh
      "${record}" compare "${file}" ${ARGN})
  set(test ${RUNUP_TEST_PREFIX}programs.${name})
  set_tests_properties(${test}.plain PROPERTIES FIXTURES_SETUP ${test})
  set_tests_properties(${test}.hook ${test}.exec PROPERTIES FIXTURES_REQUIRED ${test})
endfunction()

find_program(lammps lmp)
if(lammps)
  runup_add_real_program(lammps "${lammps}" -log none -in "${CMAKE_CURRENT_SOURCE_DIR}/melt.lmp")
else()
  runup_add_skip(programs.lammps "LAMMPS is missing (lammps)")
endif()

if(EXISTS /usr/lib/python3/dist-packages/mpi4py)
  runup_add_real_program(mpi4py /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/pi.py")
else()
  runup_add_skip(programs.mpi4py "mpi4py is missing (python3-mpi4py)")
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(petsc QUIET IMPORTED_TARGET PETSc)
endif()
if(NOT petsc_FOUND)
  runup_add_skip(programs.petsc "PETSc is missing (libpetsc-real-dev)")
  return()
endif()
runup_add_test_program(test_petsc laplace.c LINK PkgConfig::petsc MPI::MPI_C)
runup_add_real_program(petsc $<TARGET_FILE:test_petsc>)

runup_add_test_program(test_petsc_recipe laplace.c LINK runup PkgConfig::petsc MPI::MPI_C
  DEFINE WITH_RUNUP)
runup_add_job(NAME programs.petsc.recipe RANKS 2 SIM ENV RUNUP_DEVICE_MAP=3,2
  EXPECT "result [0-9]" "-device_select 3" "-device_select 2" "-use_gpu_aware_mpi 0" "falls back"
  COMMAND test_petsc_recipe)
