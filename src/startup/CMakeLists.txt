target_sources(runup_objects PRIVATE
  gpu.c
  kokkos_failure.c
  lifecycle.c
  mpi_start.c
  runtime.c
  sequence.c
  setting_names.c
  setting_table.c
  settings.c)
