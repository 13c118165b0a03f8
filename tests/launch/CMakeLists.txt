# Tests of runup_add_job and its scripts, on which all other jobs rely.

if(RUNUP_HAVE_MPI)
  runup_add_job(NAME launch.nodes NODES A:3,B:1
    EXPECT "^0: A/3\n1: A/3\n2: A/3\n3: B/1\n$" COMMAND test_print_ranks)
  runup_add_job(NAME launch.cyclic NODES A:2,B:2 CYCLIC
    EXPECT "^0: A/2\n1: B/2\n2: A/2\n3: B/2\n$" COMMAND test_print_ranks)
  runup_add_job(NAME launch.environment RANKS 3
    ENV "ALL=r%r; it's [" RANK_ENV 1:ONE=only "*:STAR=%r" UNSET "SPA*"
    EXPECT "0: [^ ]+/3 r0; it's \\[ unset 0 unset unset\n1: [^ ]+/3 r1; it's \\[ only 1 unset unset\n"
    COMMAND test_print_ranks ALL ONE STAR SPARE RUNUP_GPU)
  set_tests_properties(${RUNUP_TEST_PREFIX}launch.environment PROPERTIES
    ENVIRONMENT "RUNUP_GPU=off;SPARE=1")
  runup_add_job(NAME launch.two-ranks RANKS 2 EXPECT "^0: [^ ]+/2\n1: [^ ]+/2\n$" COMMAND test_print_ranks)
  runup_add_job(NAME launch.like-a-container NO_LAUNCHER
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/like_a_container.sh"
      "${CMAKE_CURRENT_BINARY_DIR}/jobs/$<CONFIG>/launch.two-ranks.job")
  runup_add_job(NAME launch.no-launcher NO_LAUNCHER EXPECT "^0: [^ ]+/1\n$" COMMAND test_print_ranks)
endif()

if(RUNUP_TEST_FULL)
  function(expect_refusal name reason)
    runup_add_job(NAME launch.refuses-${name} NO_LAUNCHER ${ARGN})
    set_tests_properties(${RUNUP_TEST_PREFIX}launch.refuses-${name} PROPERTIES
      PASS_REGULAR_EXPRESSION "FAILED: ${reason}" ENVIRONMENT CI=true)
  endfunction()
  expect_refusal(failure "the job ended with status 1" COMMAND false)
  expect_refusal(success "the job should have failed" FAILS COMMAND true)
  expect_refusal(time-out "the job did not end" FAILS TIMEOUT 1 COMMAND sleep 60)
  expect_refusal(missing-text "the output lacks: two" EXPECT one two COMMAND echo one)
  expect_refusal(rejected-text "the output has: one" REJECT two o.e COMMAND echo one)
  expect_refusal(bad-pattern "not a valid pattern" REJECT "(" COMMAND true)
  expect_refusal(skip-in-ci ".*nothing may be skipped" COMMAND sh -c "exit 77")
endif()
