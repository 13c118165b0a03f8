# What configuring says to each mistake, and what it chooses by itself.
if(NOT RUNUP_TEST_FULL OR RUNUP_SANITIZE OR RUNUP_DEVICE STREQUAL "level-zero")
  return()
endif()

set(configure_defaults NO_LAUNCHER TIMEOUT 120)
set(configure sh -c [[exec "$0" -B "$TMPDIR/build" "$@"]] "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}"
  -G "${CMAKE_GENERATOR}" -DRUNUP_BUILD_TESTS=OFF -DRUNUP_BUILD_TOOLS=OFF -DRUNUP_WITH_MPI=OFF
  -DRUNUP_WITH_FORTRAN=OFF -DRUNUP_WITH_KOKKOS=OFF)

set(nothing_installed -DCMAKE_FIND_ROOT_PATH=/nonexistent -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
  -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
  -DCMAKE_Fortran_COMPILER=NOTFOUND)
runup_add_job(NAME configure.bad-backend ${configure_defaults} FAILS
  EXPECT_WRAPPED "one of: auto, host, cuda, hip, level-zero" COMMAND ${configure} -DRUNUP_BACKEND=rocm)
runup_add_job(NAME configure.bad-switch ${configure_defaults} FAILS
  EXPECT_WRAPPED "one of: AUTO, ON, OFF" COMMAND ${configure} -DRUNUP_WITH_MPI=maybe)
runup_add_job(NAME configure.as-typed ${configure_defaults} EXPECT_WRAPPED "back end: host -- MPI: no"
  COMMAND ${configure} "-DRUNUP_BACKEND= Host" -DRUNUP_WITH_MPI=False)
runup_add_job(NAME configure.nothing-installed ${configure_defaults}
  EXPECT_WRAPPED "back end: host.*MPI: no.*Kokkos: no.*hwloc: no.*Fortran: no"
  COMMAND ${configure} ${nothing_installed} -DRUNUP_WITH_MPI=AUTO -DRUNUP_WITH_KOKKOS=AUTO
    -DRUNUP_WITH_FORTRAN=AUTO)
foreach(part MPI KOKKOS HWLOC FORTRAN)
  runup_add_job(NAME configure.missing-${part} ${configure_defaults} FAILS
    EXPECT_WRAPPED "RUNUP_WITH_${part} is ON, but it was not found"
    COMMAND ${configure} ${nothing_installed} -DRUNUP_WITH_${part}=ON)
endforeach()
runup_add_job(NAME configure.missing-cuda ${configure_defaults} FAILS
  EXPECT_WRAPPED "Set CUDAToolkit_ROOT" COMMAND ${configure} ${nothing_installed} -DRUNUP_BACKEND=cuda)
runup_add_job(NAME configure.missing-hip ${configure_defaults} FAILS EXPECT_WRAPPED "Set ROCM_PATH"
  COMMAND ${configure} ${nothing_installed} -DRUNUP_BACKEND=hip)
runup_add_job(NAME configure.missing-level-zero ${configure_defaults} FAILS
  EXPECT_WRAPPED "Set LEVEL_ZERO_ROOT" COMMAND ${configure} ${nothing_installed} -DRUNUP_BACKEND=level-zero)
runup_add_job(NAME configure.missing-jansson ${configure_defaults} FAILS EXPECT_WRAPPED "needs Jansson"
  COMMAND ${configure} ${nothing_installed} -DRUNUP_BUILD_TOOLS=ON)

# HWLOC_ROOT must also win over the hwloc that pkg-config knows.
file(CONFIGURE OUTPUT old/include/hwloc.h CONTENT "#define HWLOC_API_VERSION 0x00020000\n")
runup_add_job(NAME configure.old-hwloc ${configure_defaults} FAILS
  EXPECT_WRAPPED "runup needs 2.1 or later"
  COMMAND ${configure} -DRUNUP_WITH_HWLOC=ON "-DHWLOC_ROOT=${CMAKE_CURRENT_BINARY_DIR}/old")

set(kokkos -DRUNUP_WITH_KOKKOS=AUTO "-DKokkos_ROOT=${PROJECT_SOURCE_DIR}/tests/support/fake_kokkos")
set(fake_runtimes -DRUNUP_HIP_INCLUDE_DIR=/ -DRUNUP_HIP_LIBRARY=/libamdhip64.so
  -DRUNUP_CUDA_INCLUDE_DIR=/ -DRUNUP_CUDA_LIBRARY=/libcudart.so)
runup_add_job(NAME configure.follows-kokkos ${configure_defaults} EXPECT_WRAPPED "back end: hip"
  COMMAND ${configure} ${kokkos} -DFAKE_DEVICE=HIP ${fake_runtimes})
runup_add_job(NAME configure.follows-kokkos-header ${configure_defaults} EXPECT_WRAPPED "back end: hip"
  COMMAND ${configure} ${kokkos} -DFAKE_HEADER=HIP ${fake_runtimes})
runup_add_job(NAME configure.leaves-sycl ${configure_defaults} EXPECT_WRAPPED "back end: host"
  COMMAND ${configure} ${kokkos} -DFAKE_DEVICE=SYCL ${fake_runtimes})
set(fake_level_zero -DRUNUP_LEVEL_ZERO_INCLUDE_DIR=/ -DRUNUP_LEVEL_ZERO_LIBRARY=/libze_loader.so)
runup_add_job(NAME configure.level-zero-comes-last ${configure_defaults} EXPECT_WRAPPED "back end: cuda"
  COMMAND ${configure} ${fake_runtimes} ${fake_level_zero})
runup_add_job(NAME configure.sycl-on-intel ${configure_defaults} EXPECT_WRAPPED "back end: level-zero"
  COMMAND ${configure} ${kokkos} -DFAKE_DEVICE=SYCL ${fake_runtimes} ${fake_level_zero} -DRUNUP_BACKEND=level-zero)
runup_add_job(NAME configure.sycl-with-only-level-zero ${configure_defaults} EXPECT_WRAPPED "back end: level-zero"
  COMMAND ${configure} ${kokkos} -DFAKE_DEVICE=SYCL ${fake_level_zero} -DCMAKE_FIND_ROOT_PATH=/nonexistent
    -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY)
runup_add_job(NAME configure.cuda-with-hip-kokkos ${configure_defaults} FAILS
  EXPECT_WRAPPED "is cuda, but Kokkos was built for hip"
  COMMAND ${configure} ${kokkos} -DFAKE_DEVICE=HIP -DRUNUP_BACKEND=cuda)
runup_add_job(NAME configure.host-with-cuda-kokkos ${configure_defaults} FAILS
  EXPECT_WRAPPED "is host, but Kokkos was built for cuda"
  COMMAND ${configure} ${kokkos} -DFAKE_DEVICE=CUDA -DRUNUP_BACKEND=host)
runup_add_job(NAME configure.old-kokkos ${configure_defaults} FAILS
  EXPECT_WRAPPED "Kokkos 3.1 is too old" COMMAND ${configure} ${kokkos} -DFAKE_VERSION=3.1)
runup_add_job(NAME configure.static-kokkos ${configure_defaults} EXPECT_WRAPPED "library: static"
  COMMAND ${configure} ${kokkos} -DFAKE_STATIC=ON)
runup_add_job(NAME configure.two-copies-of-kokkos ${configure_defaults} FAILS
  EXPECT_WRAPPED "This Kokkos is a static library"
  COMMAND ${configure} ${kokkos} -DFAKE_STATIC=ON -DBUILD_SHARED_LIBS=ON)
