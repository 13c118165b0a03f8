# The runup command.

if(NOT RUNUP_TEST_FULL AND gpu_build)
  return()
endif()

if(RUNUP_HAVE_MPI)
  runup_add_test_program(test_doctor_json doctor_json.c LINK runup runup_dep::jansson)
  set(pipe sh -c "\"$0\" doctor --json | \"$1\" \"$2\""
    $<TARGET_FILE:runup_cli> $<TARGET_FILE:test_doctor_json>)
  if(gpu_build)
    string(ASCII 27 escape)
    string(ASCII 255 not_utf8)
    runup_add_job(NAME startup.doctor.json NODES A:3,B:1 SIM
      ENV "SIM_NAME=\"G\" <é>${escape}${not_utf8}" EXPECT "finding device-mpi-" "good JSON"
      COMMAND ${pipe} "\"G\" <é>??")
  else()
    runup_add_job(NAME startup.doctor.json NODES A:3,B:1 EXPECT "good JSON" COMMAND ${pipe} "")
  endif()
endif()
if(NOT RUNUP_TEST_FULL)
  return()
endif()

if(gpu_build)
  set(line "CPUs [0-9][-,0-9]*: device")
  runup_add_job(NAME startup.doctor.report NODES A:2,B:1 SIM SHIM
    EXPECT "3 ranks on 2 nodes" "Device buffers +works" "alltoall +works"
      "rank 0 on A, ${line} 0 of 4, Simulated GPU(, compute capability [89]\\.0 .| .0x0bd6).*rank 1 on A, ${line} 1 of 4.*rank 2 on B, ${line} 0 of 4"
    COMMAND runup_cli doctor --verbose)
  runup_add_job(NAME startup.doctor.error RANKS ${up_to_two} SIM ENV SIM_DEVICES=0 FAILS
    EXPECT "error \\[no-device\\]" COMMAND runup_cli doctor)
endif()

# None of these may start the GPU runtime, which would crash here.
set(no_gpu NO_LAUNCHER SIM ENV SIM_ABORT_BEFORE_MPI=1)
runup_add_job(NAME startup.cli.help ${no_gpu} EXPECT "doctor.*settings" COMMAND runup_cli --help)
runup_add_job(NAME startup.cli.doctor-help ${no_gpu} EXPECT "--json" COMMAND runup_cli doctor --help)
runup_add_job(NAME startup.cli.settings ${no_gpu} ENV RUNUP_ORDER=mpi-first
  EXPECT "RUNUP_ORDER.*Default: gpu-first\n  Now: mpi-first" COMMAND runup_cli settings)
runup_add_job(NAME startup.cli.unknown-command ${no_gpu} FAILS STATUS 2 EXPECT "docter" COMMAND runup_cli docter)
runup_add_job(NAME startup.cli.unknown-flag ${no_gpu} FAILS STATUS 2 EXPECT "--jason"
  COMMAND runup_cli doctor --jason)
