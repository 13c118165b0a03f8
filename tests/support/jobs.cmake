# runup_add_job(NAME topic.case [keywords...] COMMAND program args...)
#
# Registers one test that starts `program` (a target or a path) under this build's MPI launcher.
# It must be called from the folder tests/<topic>.
#
#   RANKS k              k ranks on this machine (default 1)
#   NODES A:2,B:2        ranks on made-up nodes with these host names, whatever RANKS says;
#                        skipped without namespaces
#   CYCLIC               give the nodes one rank each in turn (MPICH needs equal counts for this)
#   NO_LAUNCHER          start the program directly
#   SIM, SHIM            preload runup_sim or runup_shim into the ranks
#   PRELOAD target...    preload these too, ahead of those two
#   UNSET VAR...         remove variables; a pattern such as OMPI_COMM_* is allowed
#   ENV VAR=value...     set variables; %r in a value becomes the world rank
#   RANK_ENV 2:VAR=value...  the same for one rank, or for all with `*`
#   FAILS                the job must end with a status other than 0, and before its time limit
#   STATUS number        with FAILS, the status that it must end with
#   STDOUT_TO_FILE       the ranks' stdout bypasses the launcher, which drops what comes after an abort
#   EXPECT regex...      each must match the output
#   EXPECT_WRAPPED regex...  the same, but a blank stands for any run of blanks and line breaks
#   REJECT regex...      none may match the output
#   TIMEOUT seconds      default 60
#   PROPERTY name value...   sets a CTest property of the test, such as a fixture
#
# A keyword may repeat: lists are joined, and for RANKS, NODES and TIMEOUT the last value counts.
# So jobs can share arguments through a list variable. Keep a word with ; or with an unmatched [ or ]
# out of such a variable, because CMake would split the list in the wrong places.
#
# UNSET, ENV and RANK_ENV act in that order inside each rank, after the launcher has set its own
# variables. The patterns are POSIX extended expressions, matched against stdout and stderr as one
# text, so `.` matches a newline too. Generator expressions work everywhere. A program that exits
# with 77 is skipped. A build without MPI leaves out the jobs that need several ranks, and one
# without the runup command those that run it. A Level Zero build leaves out those that
# level-zero/left_out.cmake names, and in the others CUDA_VISIBLE_DEVICES stands for its own mask.
#
# The test's name is "${RUNUP_TEST_PREFIX}name". `ctest -V` shows the command that repeats it.
#
# runup_add_skip(name reason) registers a test that is skipped, and that fails under CI=true.

if(RUNUP_SANITIZE MATCHES "address" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE RUNUP_TEST_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

add_custom_target(programs_of_jobs ALL)

function(runup_require_topic_folder name)
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}/tests" "${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT name MATCHES "^([^.]+)\\..")
    message(FATAL_ERROR "The test \"${name}\" needs a name of the form <topic>.<case>.")
  elseif(NOT CMAKE_MATCH_1 STREQUAL folder)
    message(FATAL_ERROR "The test \"${name}\" is registered in tests/${folder}, "
      "but its name belongs in tests/${CMAKE_MATCH_1}.")
  endif()
endfunction()

function(runup_add_skip name reason)
  if(name MATCHES "\\.") # the others stand for a whole topic or configuration
    runup_require_topic_folder("${name}")
  endif()
  add_test(NAME "${RUNUP_TEST_PREFIX}${name}"
    COMMAND "${PROJECT_SOURCE_DIR}/tests/support/skip.sh" "${reason}")
  set_tests_properties("${RUNUP_TEST_PREFIX}${name}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 60)
endfunction()

function(runup_append_shell_word variable word)
  string(REPLACE "'" "'\\''" word "${word}")
  set(${variable} "${${variable}} '${word}'" PARENT_SCOPE)
endfunction()

function(runup_add_job)
  set(flags CYCLIC NO_LAUNCHER SIM SHIM FAILS STDOUT_TO_FILE)
  set(values NAME RANKS NODES STATUS TIMEOUT)
  set(lists PRELOAD UNSET ENV RANK_ENV EXPECT REJECT COMMAND)
  foreach(key IN LISTS flags values lists)
    set(job_${key} "")
  endforeach()

  # Lists go straight to shell words: as CMake lists, patterns with ; or [ would be split.
  set(key "")
  set(properties "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    set(word "${ARGV${index}}")
    if(word IN_LIST flags)
      set(job_${word} yes)
      set(key "")
    elseif(word IN_LIST values OR word IN_LIST lists OR word MATCHES "^(EXPECT_WRAPPED|PROPERTY)$")
      set(key ${word})
    elseif(key STREQUAL "PROPERTY")
      list(APPEND properties ${word})
      set(key values_of_${word})
    elseif(key MATCHES "^values_of_")
      list(APPEND ${key} "${word}")
    elseif(key STREQUAL "EXPECT_WRAPPED")
      string(REPLACE " " "[ \n]+" word "${word}")
      runup_append_shell_word(job_EXPECT "${word}")
    elseif(key IN_LIST values)
      set(job_${key} "${word}")
      set(key "")
    elseif(key MATCHES "ENV$" AND NOT word MATCHES "=")
      message(FATAL_ERROR "runup_add_job: \"${word}\" follows ${key}, and is no variable. Is a keyword missing?")
    elseif(key IN_LIST lists)
      if(TARGET "${word}" AND (key STREQUAL "PRELOAD" OR (key STREQUAL "COMMAND" AND job_COMMAND STREQUAL "")))
        set(word "$<TARGET_FILE:${word}>")
      endif()
      runup_append_shell_word(job_${key} "${word}")
    else()
      message(FATAL_ERROR "runup_add_job: \"${word}\" follows no keyword")
    endif()
  endforeach()
  if(job_NAME STREQUAL "" OR job_COMMAND STREQUAL "")
    message(FATAL_ERROR "runup_add_job needs NAME and COMMAND")
  endif()
  runup_require_topic_folder("${job_NAME}")

  if("${ARGV}" MATCHES ";COMMAND;runup_cli;" AND NOT RUNUP_BUILD_TOOLS)
    return()
  endif()
  get_filename_component(topic "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  if(job_NAME IN_LIST RUNUP_TEST_LEFT_OUT OR (RUNUP_TEST_TOPICS AND NOT topic IN_LIST RUNUP_TEST_TOPICS))
    return()
  endif()
  if(NOT RUNUP_HAVE_MPI)
    if(job_NODES OR job_RANKS GREATER 1)
      return()
    endif()
    set(job_NO_LAUNCHER yes)
  endif()
  if(NOT job_TIMEOUT)
    set(job_TIMEOUT 60)
  endif()
  if(job_SHIM)
    string(APPEND job_PRELOAD " '$<TARGET_FILE:runup_shim>'")
  endif()
  set(sim_folder "")
  if(job_SIM)
    string(APPEND job_PRELOAD " '$<TARGET_FILE:runup_sim>'")
    if(RUNUP_HAVE_MPI AND (job_NODES OR job_RANKS GREATER 1))
      string(APPEND job_PRELOAD " '$<TARGET_FILE:test_idle>'")
    endif()
    set(sim_folder "$<TARGET_FILE_DIR:runup_sim>")
  endif()

  set(text "MPI=${RUNUP_TEST_MPI}\nLAUNCHER='${RUNUP_TEST_LAUNCHER}'\nSIM_FOLDER='${sim_folder}'\n")
  string(APPEND text "SANITIZER_RUNTIME='${RUNUP_TEST_SANITIZER_RUNTIME}'\n")
  foreach(key IN LISTS flags values)
    string(APPEND text "JOB_${key}='${job_${key}}'\n")
  endforeach()
  foreach(key IN LISTS lists)
    string(APPEND text "JOB_${key}=(${job_${key}})\n")
  endforeach()
  if(RUNUP_DEVICE STREQUAL "level-zero")
    string(REGEX REPLACE "([^A-Z_])(CUDA)?_?VISIBLE_DEVICES" "\\1ZE_AFFINITY_MASK" text "${text}")
  endif()
  string(REGEX MATCHALL "<TARGET_FILE[A-Z_]*:[^>]+" programs "${text}")
  foreach(program IN LISTS programs)
    string(REGEX REPLACE "^[^:]*:" "" program "${program}")
    add_dependencies(programs_of_jobs ${program})
  endforeach()
  set(file "${CMAKE_CURRENT_BINARY_DIR}/jobs/$<CONFIG>/${job_NAME}.job")
  file(GENERATE OUTPUT "${file}" CONTENT "${text}")

  math(EXPR ctest_timeout "${job_TIMEOUT} + 30")
  set(name "${RUNUP_TEST_PREFIX}${job_NAME}")
  add_test(NAME "${name}" COMMAND "${PROJECT_SOURCE_DIR}/tests/support/job.sh" "${file}")
  set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT ${ctest_timeout})
  if(job_ENV MATCHES "=open-file") # all of a user's jobs share one limit on locked memory
    set_tests_properties("${name}" PROPERTIES RESOURCE_LOCK locked-memory)
  endif()
  if(topic MATCHES "^(configure|differential|slurm|soak|subproject)$"
      OR job_NAME MATCHES "^(package[.](fetch|subdirectory)[.]|staging[.]past-2-gib)")
    set_tests_properties("${name}" PROPERTIES LABELS slow) # the README's command leaves these out
  endif()
  foreach(property IN LISTS properties)
    set_property(TEST "${name}" PROPERTY ${property} ${values_of_${property}})
  endforeach()
endfunction()
