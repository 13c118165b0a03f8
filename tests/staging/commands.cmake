# Programs under `runup stage` and `runup exec --staging`.
runup_add_job(NAME staging.program.exec ${ring}
  COMMAND runup_cli exec --staging -- $<TARGET_FILE:test_staging_ring>)

set(stage runup_cli stage -- ${own_device})
string(TOUPPER "${RUNUP_DEVICE}_VISIBLE_DEVICES" mask)
string(REPLACE LEVEL-ZERO CUDA mask ${mask}) # which jobs.cmake replaces
runup_add_job(NAME staging.stage.local-rank ${untouched} ${own_devices} COMMAND ${stage} local-rank)
runup_add_job(NAME staging.stage.late-mask ${untouched} ${own_devices} COMMAND ${stage} mask ${mask})
runup_add_job(NAME staging.stage.no-choice ${untouched} EXPECT "rank 1: sum 300, device 0" COMMAND ${stage} none)
runup_add_job(NAME staging.stage.no-gpu ${untouched} ENV SIM_DEVICES=0 EXPECT "rank 1: sum 300" COMMAND ${stage} host)
runup_add_job(NAME staging.stage.one-program-of-two ${untouched} RANK_ENV 0:STAGED=yes
  EXPECT "rank 0: sum 300, device 0" "rank 1: sum 300, device -1" COMMAND sh -c
  "[ -z \"$STAGED\" ] || exec \"$0\" stage \"$1\" none\n exec \"$1\" host" $<TARGET_FILE:runup_cli> ${own_device})
if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME staging.stage.needs-a-program NO_LAUNCHER FAILS STATUS 2 COMMAND runup_cli stage --)
runup_add_job(NAME staging.stage.program-is-missing NO_LAUNCHER FAILS STATUS 127
  COMMAND runup_cli stage no-such-program)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  runup_add_plain_program(sanitized programs/ring.c)
  target_link_options(test_staging_sanitized PRIVATE -fsanitize=address)
  runup_add_job(NAME staging.program.sanitized ${ring}
    COMMAND runup_cli exec --staging -- $<TARGET_FILE:test_staging_sanitized>)
  runup_add_job(NAME staging.program.sanitized.preloaded ${ring} PRELOAD runup_staging COMMAND test_staging_sanitized)
endif()
