# The values of RUNUP_DEVICE_MPI, the fallback, and `runup doctor --deep`.
set(faulty SHIM ENV SHIM_FAULT=zeros)
set(deadly SHIM ENV SHIM_FAULT=segfault)
runup_add_job(NAME check.mode.auto ${check_defaults} ${faulty} REJECT "${falls_back}"
  COMMAND test_check_verdict no verdict=broken)
runup_add_job(NAME check.mode.auto-with-fallback ${check_defaults} ${faulty}
  EXPECT "warning .device-mpi-broken.[^\n]*${falls_back}.*rebuild with care" REJECT "runup stage"
  COMMAND test_check_verdict falls-back "remedy=rebuild with care" no)
runup_add_job(NAME check.mode.require ${check_defaults} ${faulty} ENV RUNUP_DEVICE_MPI=require
  REJECT "${falls_back}" COMMAND test_check_verdict falls-back status=device-mpi no)
runup_add_job(NAME check.mode.require-an-operation ${check_defaults} SHIM
  ENV SHIM_FAULT=flip,op=bcast RUNUP_DEVICE_MPI=require RUNUP_CHECK_OPS=collectives
  COMMAND test_check_verdict status=device-mpi plain/on-node=works plain/bcast=broken)
runup_add_job(NAME check.mode.later ${check_defaults} ${deadly} ENV RUNUP_DEVICE_MPI=later
  COMMAND test_check_verdict no verdict=untested quiet never=allocate)
runup_add_job(NAME check.mode.later-then-check ${check_defaults} SHIM ENV RUNUP_DEVICE_MPI=later
  COMMAND test_check_verdict again yes quiet)
runup_add_job(NAME check.mode.assume ${check_defaults} ${deadly} ENV RUNUP_DEVICE_MPI=assume
  COMMAND test_check_verdict again yes verdict=untested never=allocate)
runup_add_job(NAME check.mode.off ${check_defaults} ${deadly} ENV RUNUP_DEVICE_MPI=off
  COMMAND test_check_verdict again no verdict=untested quiet never=allocate)

runup_add_test_program(test_check_buffers buffers.c LINK ${check_libraries})
runup_add_job(NAME check.buffers.device ${check_defaults} SHIM COMMAND test_check_buffers device)
runup_add_job(NAME check.buffers.pinned ${check_defaults} COMMAND test_check_buffers pinned)
runup_add_test_program(test_check_unsynchronised unsynchronised.c LINK ${check_libraries})
runup_add_job(NAME check.delayed-copies ${check_defaults} SHIM COMMAND test_check_unsynchronised)

if(RUNUP_SANITIZE)
  return() # these are slow there, and check.under-load.deep runs the same code
endif()
runup_add_job(NAME check.doctor-deep ${check_defaults} SHIM TIMEOUT 180
  ENV SHIM_FAULT=flip,kind=pool+managed,route=self
  EXPECT "${CMAKE_C_COMPILER_ID} [0-9]" "${device_buffers}, on-node, 64 MiB" "on-node: works[^\n]*64 MiB"
    "plain +on-node +works[^\n]*64 MiB" "managed +on-node +works" "pool +self +broken" "plain +get +works"
    "on-node: direct [0-9.]+ us, [0-9.]+ GB/s. staged [0-9.]+ us, [0-9.]+ GB/s[^\n]*(direct|staged)"
  EXPECT_WRAPPED "warning .device-mpi-broken.*${avoid_the_memory}"
  REJECT "between-nodes: direct" COMMAND runup_cli doctor --deep --verbose)
runup_add_job(NAME check.doctor-deep-crash ${check_defaults} SHIM FAILS TIMEOUT 180
  ENV SHIM_FAULT=segfault,route=on-node,min=3000000
  EXPECT "rank 1 on" "self: works[^\n]*64 MiB" "error .device-mpi-crash.[^\n]*8 MiB"
    "device-mpi-crash[^\n]*${two_ranks}"
  COMMAND runup_cli doctor --deep --verbose)
