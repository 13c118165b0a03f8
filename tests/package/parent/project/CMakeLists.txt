# A framework that has runup as a subdirectory. STEPS lists what it does, in order.
cmake_minimum_required(VERSION 3.22)
project(framework LANGUAGES CXX)
include("${RUNUP}/cmake/RunupKokkos.cmake") # Debian's package needs its help

foreach(step IN LISTS STEPS)
  if(step STREQUAL "runup")
    add_subdirectory("${RUNUP}" runup)
  elseif(step STREQUAL "mpi")
    find_package(MPI REQUIRED COMPONENTS CXX)
  elseif(step STREQUAL "cuda")
    add_library(CUDA::cudart INTERFACE IMPORTED)
  elseif(step STREQUAL "own-kokkos")
    add_subdirectory(kokkos)
  elseif(step STREQUAL "other-kokkos")
    set(Kokkos_DIR "${RUNUP}/tests/package/configure/kokkos")
    find_package(Kokkos REQUIRED)
  elseif(step STREQUAL "installed-kokkos")
    runup_load_kokkos("${Kokkos_DIR}")
  endif()
endforeach()

add_executable(framework main.cpp)
target_link_libraries(framework PRIVATE runup::runup $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
