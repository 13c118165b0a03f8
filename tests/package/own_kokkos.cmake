# One installed runup without Kokkos serves a program that brings its own.
runup_locate_kokkos(kokkos)
if(NOT kokkos)
  runup_add_skip(package.own-kokkos "this needs a host-only Kokkos (libtrilinos-kokkos-dev)")
  return()
endif()
runup_add_job(NAME package.own-kokkos.build ${step_defaults} "Kokkos_ROOT=${kokkos}" ${after_install}
  PROPERTY FIXTURES_SETUP ${fixture}.own-kokkos COMMAND ${steps} own-kokkos CXX)
runup_add_job(NAME package.own-kokkos RANKS 4 SIM ENV RUNUP_REPORT=summary EXPECT "Kokkos +[0-9]" "checksum df14f67a"
  PROPERTY FIXTURES_REQUIRED ${fixture} ${fixture}.own-kokkos COMMAND ${work}/own-kokkos.CXX/consumer)
