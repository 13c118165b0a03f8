# Tests of runup_add_job and its scripts, on which all other jobs rely.

if(RUNUP_HAVE_MPI)
  runup_add_job(NAME launch.nodes NODES A:3,B:1
    EXPECT "^0: A/3\n1: A/3\n2: A/3\n3: B/1\n$" COMMAND test_print_ranks)
  runup_add_job(NAME launch.cyclic NODES A:2,B:2 CYCLIC
    EXPECT "^0: A/2\n1: B/2\n2: A/2\n3: B/2\n$" COMMAND test_print_ranks)
  runup_add_job(NAME launch.environment RANKS 3
    ENV "ALL=r%r; it's [" RANK_ENV 1:ONE=only "*:STAR=%r" UNSET "SPA*"
    EXPECT "0: [^ ]+/3 r0; it's \\[ unset 0 unset unset\n1: [^ ]+/3 r1; it's \\[ only 1 unset unset\n"
    PROPERTY ENVIRONMENT RUNUP_GPU=off SPARE=1
    COMMAND test_print_ranks ALL ONE STAR SPARE RUNUP_GPU)
  runup_add_job(NAME launch.two-ranks RANKS 2 EXPECT "^0: [^ ]+/2\n1: [^ ]+/2\n$" COMMAND test_print_ranks)
  runup_add_job(NAME launch.like-a-container NO_LAUNCHER
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/like_a_container.sh"
      "${CMAKE_CURRENT_BINARY_DIR}/jobs/$<CONFIG>/launch.two-ranks.job")
  runup_add_job(NAME launch.no-launcher NO_LAUNCHER EXPECT "^0: [^ ]+/1\n$" COMMAND test_print_ranks)
endif()

# Each of these jobs must be judged a failure, and the test passes if job.sh gives the right reason.
if(RUNUP_TEST_FULL)
  set(under_ci NO_LAUNCHER PROPERTY ENVIRONMENT CI=true)
  runup_add_job(NAME launch.refuses-failure ${under_ci}
    PROPERTY PASS_REGULAR_EXPRESSION "FAILED: the job ended with status 1" COMMAND false)
  runup_add_job(NAME launch.refuses-success ${under_ci} FAILS
    PROPERTY PASS_REGULAR_EXPRESSION "FAILED: the job should have failed" COMMAND true)
  runup_add_job(NAME launch.refuses-other-status ${under_ci} FAILS STATUS 7
    PROPERTY PASS_REGULAR_EXPRESSION "FAILED: the job ended with status 1, not 7" COMMAND false)
  runup_add_job(NAME launch.refuses-time-out ${under_ci} FAILS TIMEOUT 1
    PROPERTY PASS_REGULAR_EXPRESSION "FAILED: the job did not end" COMMAND sleep 60)
  runup_add_job(NAME launch.refuses-missing-text ${under_ci} EXPECT one two
    PROPERTY PASS_REGULAR_EXPRESSION "FAILED: the output lacks: two" COMMAND echo one)
  runup_add_job(NAME launch.refuses-rejected-text ${under_ci} REJECT two o.e
    PROPERTY PASS_REGULAR_EXPRESSION "FAILED: the output has: one" COMMAND echo one)
  runup_add_job(NAME launch.refuses-bad-pattern ${under_ci} REJECT "("
    PROPERTY PASS_REGULAR_EXPRESSION "FAILED: not a valid pattern" COMMAND true)
  runup_add_job(NAME launch.refuses-skip-in-ci ${under_ci}
    PROPERTY PASS_REGULAR_EXPRESSION "FAILED: .*nothing may be skipped" COMMAND sh -c "exit 77")
endif()
