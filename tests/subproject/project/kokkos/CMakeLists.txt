# What configuring sees of a Kokkos that is built as a subdirectory.
project(Kokkos LANGUAGES CXX)
set(Kokkos_VERSION 4.6.1)
add_library(kokkoscore INTERFACE)
add_library(Kokkos::kokkos ALIAS kokkoscore)
