# The values of RUNUP_DEVICE_MPI, the fallback, and `runup doctor --deep`.
set(faulty SHIM ENV SHIM_FAULT=zeros)
set(deadly SHIM ENV SHIM_FAULT=segfault)
check(mode.auto ${faulty} REJECT "falls back" ARGS no verdict=broken)
check(mode.auto-with-fallback ${faulty} EXPECT "falls back to host buffers.*rebuild with care"
  ARGS falls-back "remedy=rebuild with care" no)
check(mode.require ${faulty} RUNUP_DEVICE_MPI=require REJECT "falls back"
  ARGS falls-back status=device-mpi no)
check(mode.require-an-operation SHIM ENV SHIM_FAULT=flip,op=bcast RUNUP_DEVICE_MPI=require
  RUNUP_CHECK_OPS=collectives ARGS status=device-mpi plain/on-node=works plain/bcast=broken)
check(mode.later ${deadly} RUNUP_DEVICE_MPI=later ARGS no verdict=untested quiet never=allocate)
check(mode.later-then-check SHIM ENV RUNUP_DEVICE_MPI=later ARGS again yes quiet)
check(mode.assume ${deadly} RUNUP_DEVICE_MPI=assume ARGS again yes verdict=untested never=allocate)
check(mode.off ${deadly} RUNUP_DEVICE_MPI=off ARGS again no verdict=untested quiet never=allocate)

runup_add_test_program(test_check_buffers buffers.c LINK ${check_libraries})
set(job RANKS 2 SIM ENV ${one_sided_over_tcp})
runup_add_job(NAME check.buffers.device ${job} SHIM COMMAND test_check_buffers device)
runup_add_job(NAME check.buffers.pinned ${job} COMMAND test_check_buffers pinned)
runup_add_test_program(test_check_unsynchronised unsynchronised.c LINK ${check_libraries})
runup_add_job(NAME check.delayed-copies ${job} SHIM COMMAND test_check_unsynchronised)

if(RUNUP_SANITIZE)
  return() # these are slow there, and check.under-load.deep runs the same code
endif()
runup_add_job(NAME check.doctor-deep ${job} SHIM TIMEOUT 180 ENV SHIM_FAULT=flip,kind=pool+managed,route=self
  EXPECT "built with [A-Za-z]+ [0-9]" "trying device buffers, on-node, 64 MiB"
    "result for device buffers, on-node: works up to 64 MiB" "managed +on-node +works" "pool +self +broken"
    "plain +get +works" "keep this kind of memory out"
    "speed on-node: direct [0-9.]+ us, [0-9.]+ GB/s. staged [0-9.]+ us, [0-9.]+ GB/s. Use (direct|staged)"
  REJECT "speed between-nodes" COMMAND runup_cli doctor --deep)
runup_add_job(NAME check.doctor-deep-crash ${job} SHIM FAILS TIMEOUT 180
  ENV SHIM_FAULT=segfault,route=on-node,min=3000000
  EXPECT "rank 1 on" "result for device buffers, self: works up to 64 MiB" "device-mpi-crash.*on-node, 8 MiB"
  COMMAND runup_cli doctor --deep)
