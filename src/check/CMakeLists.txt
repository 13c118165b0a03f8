target_sources(runup_objects PRIVATE
  answers.c
  block.c
  buffer.c
  check.c
  check_api.c
  conclusions.c
  crash_guard.c
  decoy.c
  mpi_library.c
  pattern.c
  policy.c
  remedy.c
  routes.c
  session.c
  speed.c
  trial.c
  watchdog.c)
