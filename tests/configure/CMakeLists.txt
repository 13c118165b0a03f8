# What configuring says to each mistake, and what it chooses by itself.
if(NOT RUNUP_TEST_FULL OR RUNUP_SANITIZE)
  return()
endif()

# CMake wraps its messages, so a blank in `words` stands for any white space.
function(expect_configure name verdict words)
  string(REPLACE " " "[ \n]+" pattern "${words}")
  runup_add_job(NAME configure.${name} NO_LAUNCHER ${verdict} EXPECT "${pattern}" TIMEOUT 120
    COMMAND sh -c [[exec "$0" -B "$TMPDIR/build" "$@"]] "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}"
      -G "${CMAKE_GENERATOR}" -DRUNUP_BUILD_TESTS=OFF -DRUNUP_BUILD_TOOLS=OFF -DRUNUP_WITH_MPI=OFF
      -DRUNUP_WITH_FORTRAN=OFF -DRUNUP_WITH_KOKKOS=OFF ${ARGN})
endfunction()

set(nothing_installed -DCMAKE_FIND_ROOT_PATH=/nonexistent -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
  -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
  -DCMAKE_Fortran_COMPILER=NOTFOUND)
expect_configure(bad-backend FAILS "one of: auto, host, cuda, hip" -DRUNUP_BACKEND=rocm)
expect_configure(bad-switch FAILS "one of: AUTO, ON, OFF" -DRUNUP_WITH_MPI=maybe)
expect_configure(as-typed "" "back end: host -- MPI: no" "-DRUNUP_BACKEND= Host" -DRUNUP_WITH_MPI=False)
expect_configure(nothing-installed "" "back end: host.*MPI: no.*Kokkos: no.*hwloc: no.*Fortran: no"
  ${nothing_installed} -DRUNUP_WITH_MPI=AUTO -DRUNUP_WITH_KOKKOS=AUTO -DRUNUP_WITH_FORTRAN=AUTO)
foreach(part MPI KOKKOS HWLOC FORTRAN)
  expect_configure(missing-${part} FAILS "RUNUP_WITH_${part} is ON, but it was not found"
    ${nothing_installed} -DRUNUP_WITH_${part}=ON)
endforeach()
expect_configure(missing-cuda FAILS "Set CUDAToolkit_ROOT" ${nothing_installed} -DRUNUP_BACKEND=cuda)
expect_configure(missing-hip FAILS "Set ROCM_PATH" ${nothing_installed} -DRUNUP_BACKEND=hip)
expect_configure(missing-jansson FAILS "needs Jansson" ${nothing_installed} -DRUNUP_BUILD_TOOLS=ON)

# HWLOC_ROOT must also win over the hwloc that pkg-config knows.
file(CONFIGURE OUTPUT old/include/hwloc.h CONTENT "#define HWLOC_API_VERSION 0x00020000\n")
expect_configure(old-hwloc FAILS "runup needs 2.1 or later" -DRUNUP_WITH_HWLOC=ON
  "-DHWLOC_ROOT=${CMAKE_CURRENT_BINARY_DIR}/old")

set(kokkos -DRUNUP_WITH_KOKKOS=AUTO "-DKokkos_ROOT=${PROJECT_SOURCE_DIR}/tests/support/fake_kokkos")
set(fake_runtimes -DRUNUP_HIP_INCLUDE_DIR=/ -DRUNUP_HIP_LIBRARY=/libamdhip64.so
  -DRUNUP_CUDA_INCLUDE_DIR=/ -DRUNUP_CUDA_LIBRARY=/libcudart.so)
expect_configure(follows-kokkos "" "back end: hip" ${kokkos} -DFAKE_DEVICE=HIP ${fake_runtimes})
expect_configure(follows-kokkos-header "" "back end: hip" ${kokkos} -DFAKE_HEADER=HIP ${fake_runtimes})
expect_configure(leaves-sycl "" "back end: host" ${kokkos} -DFAKE_DEVICE=SYCL ${fake_runtimes})
expect_configure(cuda-with-hip-kokkos FAILS "is cuda, but Kokkos was built for hip"
  ${kokkos} -DFAKE_DEVICE=HIP -DRUNUP_BACKEND=cuda)
expect_configure(host-with-cuda-kokkos FAILS "is host, but Kokkos was built for cuda"
  ${kokkos} -DFAKE_DEVICE=CUDA -DRUNUP_BACKEND=host)
expect_configure(old-kokkos FAILS "Kokkos 3.1 is too old" ${kokkos} -DFAKE_VERSION=3.1)
expect_configure(static-kokkos "" "library: static" ${kokkos} -DFAKE_STATIC=ON)
expect_configure(two-copies-of-kokkos FAILS "This Kokkos is a static library"
  ${kokkos} -DFAKE_STATIC=ON -DBUILD_SHARED_LIBS=ON)
