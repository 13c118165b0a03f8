# Another part of the framework, which finds a Kokkos that only this folder can see.
find_package(Kokkos REQUIRED NO_DEFAULT_PATH PATHS "${RUNUP}/tests/support/fake_kokkos")
