# The checks that need a real NVIDIA GPU; run.sh builds and runs them, and pack.sh packs them.
if(NOT RUNUP_DEVICE STREQUAL "cuda")
  return()
endif()

runup_add_test_program(driver_probe driver_probe.c LINK runup_objects)
runup_add_test_program(verdict_probe verdict_probe.c LINK runup)
if(RUNUP_HAVE_STAGING)
  runup_add_test_program(staging_probe staging_probe.c
    LINK runup::staging runup_device_headers runup_dep::cuda MPI::MPI_C ${CMAKE_DL_LIBS})
endif()

# On the simulated GPU these show only that the probes can pass, and can fail.
if(RUNUP_TEST_FULL)
  runup_add_job(NAME hardware.probe-passes NO_LAUNCHER SIM EXPECT "after a CPU write +\\| ok"
    COMMAND driver_probe)
  runup_add_job(NAME hardware.probe-fails NO_LAUNCHER SIM ENV SIM_HOST_SIDE=host-memory
    FAILS EXPECT "FAILED \\| accessible" COMMAND driver_probe)
  runup_add_job(NAME hardware.verdict-passes RANKS 2 SIM SHIM COMMAND verdict_probe works)
  runup_add_job(NAME hardware.verdict-fails RANKS 2 SIM SHIM FAILS EXPECT "FAILED \\| claim yes"
    COMMAND verdict_probe broken)
  runup_add_job(NAME hardware.staging-passes RANKS 2 SIM ENV SIM_MANAGED_IS_STALE=1
    EXPECT "kernel +\\| ok" "reset +\\| ok" COMMAND staging_probe)
  runup_add_job(NAME hardware.staging-fails RANKS 2 SIM SHIM FAILS EXPECT "in place +\\| FAILED"
    ENV RUNUP_DEVICE_MPI=assume SHIM_FAULT=flip,op=iallreduce COMMAND staging_probe)
  if(NOT RUNUP_SANITIZE) # a sanitized driver cannot be preloaded into the system's programs
    runup_add_job(NAME hardware.archive NO_LAUNCHER
      COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/archive_test.sh" $<TARGET_FILE:runup_sim>)
  endif()
endif()
