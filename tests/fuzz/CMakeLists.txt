# The parsers under libFuzzer, which ../README.md shows how to run. seeds/ starts it off.
if(NOT RUNUP_TEST_FULL AND NOT RUNUP_SANITIZE)
  return()
endif()

set(parsers parsers.c "${PROJECT_SOURCE_DIR}/src/cli/plan/cpu_bind.c")
runup_add_test_program(fuzz_replay replay.c ${parsers} LINK runup_objects)
file(GLOB seeds CONFIGURE_DEPENDS "${tests_glob}/fuzz/seeds/*")
runup_add_job(NAME fuzz.seeds NO_LAUNCHER COMMAND fuzz_replay ${seeds})

if(RUNUP_SANITIZE MATCHES "fuzzer-no-link")
  runup_add_test_program(fuzz_parsers ${parsers} LINK runup_objects)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
endif()
