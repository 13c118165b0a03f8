# What configuring sees of a Kokkos that is built as a subdirectory.
project(Kokkos LANGUAGES CXX)
add_library(kokkoscore INTERFACE)
add_library(Kokkos::kokkos ALIAS kokkoscore)
