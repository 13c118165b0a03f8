# The parsers under libFuzzer, which docs/robustness.md shows how to run. seeds/ starts it off.
if(NOT RUNUP_TEST_FULL AND NOT RUNUP_SANITIZE)
  return()
endif()

set(target parsers.c "${PROJECT_SOURCE_DIR}/src/cli/exec_masks.c")
add_executable(fuzz_replay replay.c ${target})
target_link_libraries(fuzz_replay PRIVATE runup_objects)
file(GLOB seeds CONFIGURE_DEPENDS seeds/*)
runup_add_job(NAME fuzz.seeds NO_LAUNCHER COMMAND fuzz_replay ${seeds})

if(RUNUP_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(fuzz_parsers ${target})
  target_link_libraries(fuzz_parsers PRIVATE runup_objects)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
endif()
