# Debian's own programs, which use Open MPI and no GPU. Each runs plainly, under the hook and under
# `runup exec`, and must print the same result to the last digit.
if(NOT RUNUP_TEST_FULL OR NOT RUNUP_BUILD_TOOLS OR NOT RUNUP_TEST_MPI STREQUAL "openmpi4"
    OR RUNUP_DEVICE STREQUAL "host" OR RUNUP_SANITIZE)
  return()
endif()

# Each entry of `programs` has its command line in `command_<entry>`.
set(programs "")

find_program(lammps lmp)
if(lammps)
  list(APPEND programs lammps)
  set(command_lammps "${lammps}" -log none -in "${CMAKE_CURRENT_SOURCE_DIR}/melt.lmp")
else()
  runup_add_skip(programs.lammps "LAMMPS is missing (lammps)")
endif()

if(EXISTS /usr/lib/python3/dist-packages/mpi4py)
  list(APPEND programs mpi4py)
  set(command_mpi4py /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/pi.py")
else()
  runup_add_skip(programs.mpi4py "mpi4py is missing (python3-mpi4py)")
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(petsc QUIET IMPORTED_TARGET PETSc)
endif()
if(petsc_FOUND)
  runup_add_test_program(test_petsc laplace.c LINK PkgConfig::petsc MPI::MPI_C)
  list(APPEND programs petsc)
  set(command_petsc $<TARGET_FILE:test_petsc>)

  runup_add_test_program(test_petsc_recipe laplace.c LINK runup PkgConfig::petsc MPI::MPI_C
    DEFINE WITH_RUNUP)
  runup_add_job(NAME programs.petsc.recipe RANKS 2 SIM ENV RUNUP_DEVICE_MAP=3,2
    EXPECT "result [0-9]" "-device_select 3" "-device_select 2" "-use_gpu_aware_mpi 0"
      "device-mpi-broken.[^\n]*falls back"
    COMMAND test_petsc_recipe)
else()
  runup_add_skip(programs.petsc "PETSc is missing (libpetsc-real-dev)")
endif()

set(record "${CMAKE_CURRENT_SOURCE_DIR}/record.sh")
foreach(program IN LISTS programs)
  set(result "${CMAKE_CURRENT_BINARY_DIR}/${program}.result")
  set(recorded ${RUNUP_TEST_PREFIX}programs.${program})
  runup_add_job(NAME programs.${program}.plain RANKS 2 EXPECT "result -?[0-9]"
    PROPERTY FIXTURES_SETUP ${recorded}
    COMMAND "${record}" write "${result}" ${command_${program}})
  runup_add_job(NAME programs.${program}.hook RANKS 2 SIM PRELOAD runup_hook ENV RUNUP_REPORT=summary
    EXPECT "unchanged" "2 ranks on 1 node" "before MPI_Init" "warning .device-mpi-broken"
    PROPERTY FIXTURES_REQUIRED ${recorded}
    COMMAND "${record}" compare "${result}" ${command_${program}})
  runup_add_job(NAME programs.${program}.exec RANKS 2 SIM EXPECT "unchanged" "shown 0" "shown 1"
    REJECT "runup:" PROPERTY FIXTURES_REQUIRED ${recorded}
    COMMAND runup_cli exec --
      sh -c [[echo "shown $CUDA_VISIBLE_DEVICES$ROCR_VISIBLE_DEVICES" && exec "$@"]] sh
      "${record}" compare "${result}" ${command_${program}})
endforeach()
