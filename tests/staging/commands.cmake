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

runup_add_test_program(test_staging_asks programs/asks.c LINK runup MPI::MPI_C ${CMAKE_DL_LIBS})
target_include_directories(test_staging_asks PRIVATE "${PROJECT_SOURCE_DIR}/src")
set(asks $<TARGET_FILE:test_staging_asks>)
set(says_yes "own vendor 1 1, other vendor 0 0")
set(says_no "own vendor 0 0, other vendor 0 0")
runup_add_job(NAME staging.claim.yes SIM EXPECT "${says_yes}" COMMAND runup_cli stage --claim -- ${asks})
runup_add_job(NAME staging.claim.keep SIM EXPECT "${says_no}" COMMAND runup_cli stage -- ${asks})
runup_add_job(NAME staging.claim.needs-staging SIM ENV RUNUP_CLAIM=yes EXPECT "${says_no}" COMMAND runup_cli watch -- ${asks})
if(RUNUP_TEST_FULL)
  foreach(claim none no)
    runup_add_job(NAME staging.claim.runup-hears-${claim} SIM SHIM ENV SHIM_CLAIM=${claim}
      EXPECT "${says_yes}" "claim is ${claim}\n" COMMAND runup_cli stage --claim -- ${asks} runup-init)
  endforeach()
  runup_add_job(NAME staging.claim.bad-value SIM ENV RUNUP_CLAIM=true EXPECT "bad-setting.*keep, yes" "${says_no}"
    COMMAND runup_cli stage -- ${asks})
endif()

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
