# The manual's example for Kokkos, in a project that has its own Kokkos and a runup without any.
cmake_minimum_required(VERSION 3.22)
project(own_kokkos LANGUAGES C CXX)
find_package(runup REQUIRED)
if(runup_HAVE_KOKKOS)
  message(FATAL_ERROR "This runup has a Kokkos")
endif()
find_package(MPI REQUIRED COMPONENTS C)
include("${runup_DIR}/RunupKokkos.cmake") # Debian's package needs its help
runup_locate_kokkos(folder)
runup_load_kokkos("${folder}")

add_executable(consumer halo_kokkos.cpp)
target_compile_definitions(consumer PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(consumer PRIVATE runup::runup Kokkos::kokkos MPI::MPI_C)
