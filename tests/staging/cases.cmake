# Single cases, which cases/ has by name.
runup_add_plain_program(cases cases/choice.c cases/counts.c cases/early.c cases/errors.c cases/freed.c
  cases/guest.c cases/main.c cases/memory.c cases/partial.c cases/slow.c cases/streams.c cases/types.c
  ../support/exchanges.c)
target_link_libraries(test_staging_cases PRIVATE runup Threads::Threads ${CMAKE_DL_LIBS})
set(pair RANKS 2 ${staged})
set(quiet REJECT "runup: (warning|error)" "leaked handle")

set(cases host-memory offload-memory earlier-copies two-devices threads callback-waits attach
  kernel-beside many-kernels-beside kernel-awaits-message
  steady-state growing-size large-steady-state many-sizes never-started large-then-small many-requests
  freed-sends freed-receives freed-then-probe freed-then-split freed-then-sent-on freed-then-disconnect
  freed-when-done freed-then-reused freed-then-callback never-matched too-long short-gatherv short-on-managed short-unpack short-read
  short-beside-kernel bottom relative-addresses host-part-nearby three-in-a-row blocks-in-both
  displacements-in-both missing-neighbour interleaved face strided-in-flight
  counts irregular-counts struct-of-vectors sparse-backwards reduction-backwards long-lists-in-threads
  early-short early-error early-in-part early-no-trace early-beside-freed one-buffer refused-test large-gaps)
if(RUNUP_TEST_MPI MATCHES "^openmpi")
  # MPICH would keep its own lock after a jump or in a callback, may take no message once it is ending, does not
  # disconnect while a receive is unmatched, and may drop a message that is too long.
  list(APPEND cases handler-jumps freed-then-finalize never-matched-disconnect two-too-long converted-read
    handle-used-again abandoned members-of-two-types)
else()
  list(APPEND cases filled-before-init)
endif()
if(NOT RUNUP_TEST_MPI STREQUAL "openmpi4")
  list(APPEND cases short-isendrecv session-in-a-thread)
endif()
if(RUNUP_TEST_MPI STREQUAL "openmpi5") # MPICH aborts in MPIX_Comm_agree
  list(APPEND cases freed-then-agree)
endif()
if(NOT RUNUP_DEVICE STREQUAL "level-zero")
  list(APPEND cases legacy-kernel capture capture-in-a-thread reset mapped-gaps)
endif()
foreach(case IN LISTS cases)
  runup_add_job(NAME staging.${case} ${pair} ${quiet} COMMAND test_staging_cases ${case})
endforeach()

# runup_add_staging_case(name case keyword...), for one that needs settings of its own.
function(runup_add_staging_case name case)
  runup_add_job(NAME staging.${name} ${pair} ${ARGN} COMMAND test_staging_cases ${case})
endfunction()
runup_add_staging_case(managed-memory managed-memory ${quiet} ENV SIM_MANAGED_IS_STALE=1)
runup_add_staging_case(runs-out runs-out ${quiet} ENV SIM_PINNED_MIB=512)
runup_add_staging_case(freed-in-threads freed-in-threads ${quiet} ENV RUNUP_DEVICE_MPI=off
  RANK_ENV 0:SIM_FAIL=MemcpyAsync:sleep1)
set(copy_fails EXPECT "error .staging-failed.[^\n]*${copy_failed}")
runup_add_staging_case(past-the-allocation past-the-allocation ${copy_fails})
runup_add_staging_case(early-past-the-allocation early-past-the-allocation ${copy_fails})
runup_add_staging_case(gaps-outside gaps-outside ${copy_fails})
if(NOT RUNUP_DEVICE STREQUAL "level-zero")
  runup_add_staging_case(early-copy-fails early-copy-fails ${copy_fails} ENV RUNUP_HOOK=off
    RANK_ENV 0:SIM_FAIL=MemcpyAsync:999:2)
endif()
runup_add_staging_case(early-in-threads early-in-threads ${quiet}
  RANK_ENV 0:SIM_FAIL=cuMemcpyBatchAsync:sleep1,hipMemcpyBatchAsync:sleep1)
runup_add_staging_case(batch-refused counts ${quiet}
  ENV NO_BATCHES=1 SIM_FAIL=cuMemcpyBatchAsync:801,hipMemcpyBatchAsync:801)
runup_add_staging_case(freed-copy-fails freed-copy-fails ${copy_fails})
set(refused EXPECT "error .device-mpi-unstaged")
if(RUNUP_DEVICE STREQUAL "cuda") # the others have no decoy, and so no trial without a claim
  runup_add_staging_case(window.messages-fail put ${refused})
endif()
runup_add_staging_case(window.no-support put ${refused} SHIM ENV SHIM_CLAIM=no RUNUP_DECOY=off)
if(RUNUP_DEVICE STREQUAL "cuda" AND RUNUP_TEST_FULL)
  runup_add_staging_case(no-host-addresses irregular-counts ${quiet} ENV NO_BATCHES=1 SIM_HOST_ADDRESSES=0)
  runup_add_staging_case(second-context second-context ${quiet} ENV SIM_CREATE_CONTEXTS=2)
  runup_add_staging_case(reset.old-driver reset ${quiet} ENV SIM_FAIL=cuCtxGetId:801)
elseif(RUNUP_DEVICE STREQUAL "hip")
  runup_add_staging_case(capture.new-rocm capture ${quiet} ENV SIM_RUNTIME_VERSION=60200000)
  runup_add_staging_case(host-memory.xnack host-memory ${quiet} ENV SIM_XNACK=1)
  runup_add_job(NAME staging.absent.offload-memory RANKS 2 SIM SHIM ${quiet}
    COMMAND test_staging_cases offload-in-the-check runup-init)
elseif(RUNUP_DEVICE STREQUAL "level-zero")
  runup_add_staging_case(no-copy-engine face ${quiet} ENV SIM_COPY_ENGINE=0)
  runup_add_staging_case(shared-memory-faults managed-memory ${quiet} ENV SIM_SHARED_FAULTS=1)
endif()

runup_add_plain_program(throws programs/throws.cpp)
runup_add_job(NAME staging.handler-throws ${pair} ${quiet} COMMAND test_staging_throws)
if(NOT RUNUP_TEST_MPI STREQUAL "openmpi4")
  runup_add_plain_program(sessions programs/sessions.c)
  runup_add_job(NAME staging.sessions-alone ${pair} ${copy_fails} COMMAND test_staging_sessions)
endif()

set(all_staged "message: staged.allreduce: staged.iallreduce: staged.bcast: staged.pool: staged")
if(RUNUP_TEST_MPI_CUDA AND RUNUP_TEST_MPI STREQUAL "openmpi5")
  set(works_in_part ${pair} ENV OMPI_MCA_opal_cuda_support=1 ${quiet})
  runup_add_job(NAME staging.works-in-part.each-kind ${works_in_part}
    EXPECT "message: direct.allreduce: direct.iallreduce: staged.bcast: direct" "pool: staged"
    COMMAND test_staging_cases each-kind)
  runup_add_staging_case(slow.names-the-switch few-large ENV RUNUP_HOOK=off SIM_COSTS=1 SIM_MIB_NS=6000000
    EXPECT "staging-slow.*opal_cuda_support 1")
  foreach(case from-host-to-itself bottom)
    runup_add_job(NAME staging.works-in-part.${case} ${works_in_part} COMMAND test_staging_cases ${case})
  endforeach()
  runup_add_job(NAME staging.works-in-part.to-itself-from-any ${works_in_part} ENV RUNUP_CHECK_OPS=p2p
    COMMAND test_staging_cases to-itself-from-any)
endif()

set(aware ${pair} SHIM)
set(each_memory "managed: direct.offload: direct.other device: staged.own device: direct")
if(NOT RUNUP_DEVICE STREQUAL "level-zero")
  string(APPEND each_memory
    ".mapped: staged.after a reset: staged.after measuring: staged.after a check: direct")
endif()
if(RUNUP_TEST_FULL OR RUNUP_DEVICE STREQUAL "hip")
  runup_add_job(NAME staging.plan.each-memory ${aware} ${quiet} ENV RUNUP_CHECK_OPS=p2p EXPECT "${each_memory}"
    COMMAND test_staging_cases each-memory runup-init)
  runup_add_staging_case(plan.one-query one-query ${quiet} SHIM)
endif()

if(NOT RUNUP_TEST_FULL)
  return()
endif()

cmake_host_system_information(RESULT memory_mib QUERY TOTAL_PHYSICAL_MEMORY)
if(memory_mib LESS 12000)
  runup_add_skip(staging.past-2-gib "it needs a machine with 12 GiB of memory")
elseif(NOT RUNUP_SANITIZE)
  runup_add_job(NAME staging.past-2-gib ${pair} ${quiet} TIMEOUT 120 COMMAND test_staging_cases past-2-gib)
endif()

# What staging costs.
set(slow_note "note .staging-slow.[^\n]* [0-9]+%[^\n]*")
set(slow ${quiet} ENV RUNUP_HOOK=off REJECT "staging-slow.*staging-slow")
set(slow_copy SIM_COSTS=1 SIM_COPY_NS=550000000)
runup_add_staging_case(slow.many-small many-small ${slow} ENV SIM_COSTS=1 SIM_COPY_NS=600000
  EXPECT "${slow_note}MPI_Sendrecv[^\n]* 2000 [^\n]* 1 KiB" "comm_view" "runup doctor" REJECT "${legacy_stream}")
runup_add_staging_case(slow.few-large few-large ${slow} ENV SIM_COSTS=1 SIM_MIB_NS=6000000
  EXPECT "${slow_note} 12 [^\n]* 16 MiB" "runup doctor" REJECT "comm_view")
runup_add_staging_case(slow.under-a-second one-small ${slow} ENV SIM_COSTS=1 SIM_COPY_NS=100000000 REJECT staging-slow)
runup_add_staging_case(slow.under-a-tenth mostly-idle ${slow} ENV ${slow_copy} REJECT staging-slow)
runup_add_staging_case(slow.report-off one-small ENV ${slow_copy} RUNUP_REPORT=off REJECT "runup:")
runup_add_staging_case(slow.one-rank one-small ${slow} RANK_ENV 1:SIM_COSTS=1 1:SIM_COPY_NS=550000000
  EXPECT "${slow_note}.[^\n]*rank 1")
if(NOT RUNUP_DEVICE STREQUAL "level-zero")
  runup_add_staging_case(slow.behind-a-kernel behind-a-kernel ${slow}
    EXPECT "${slow_note}MPI_Allreduce" "${legacy_stream}" REJECT "comm_view")
endif()

# What the check decides.
set(all_trials RUNUP_CHECK_OPS=collectives,nonblocking-collectives)
runup_add_job(NAME staging.plan.direct ${aware} ${quiet} ENV RUNUP_CHECK_POOL=all-routes ${all_trials}
  EXPECT "message: direct.allreduce: direct.iallreduce: direct.bcast: direct.pool: direct"
  COMMAND test_staging_cases each-kind)
runup_add_staging_case(plan.host-rank-makes-no-context no-context SHIM NODES A:3,B:1 RANK_ENV 2:RUNUP_GPU=off)
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_staging_case(plan.old-driver message SHIM ENV SIM_FAIL=cuCtxGetId:801 EXPECT "message: staged")
endif()
runup_add_staging_case(plan.other-job other-job ${quiet} SHIM EXPECT "before: direct.after: staged")
runup_add_job(NAME staging.plan.one-kind-fails ${aware} ${quiet} ENV SHIM_FAULT=flip,op=allreduce ${all_trials}
  EXPECT "message: direct.allreduce: staged.iallreduce: direct.bcast: direct"
  "device-mpi-staged[^\n]*MPI_Allreduce[^\n]*64 B" COMMAND test_staging_cases each-kind)
runup_add_job(NAME staging.plan.large-messages-fail ${aware} ${quiet} ENV SHIM_FAULT=zeros,op=p2p,min=1000000
  EXPECT "${all_staged}" COMMAND test_staging_cases each-kind)
runup_add_job(NAME staging.plan.one-route-fails ${aware} ${quiet} NODES A:2,B:2
  ENV SHIM_FAULT=zeros,op=p2p,route=between-nodes EXPECT "message: staged"
    "device-mpi-staged[^\n]*rank ([01] to rank [23]|[23] to rank [01])"
  COMMAND test_staging_cases message)
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME staging.plan.pool-is-untried ${aware} ${quiet}
    EXPECT "message: direct.*pool: staged" "note .device-mpi-staged.[^\n]*${pool_memory}.*RUNUP_CHECK_POOL=all-routes"
    COMMAND test_staging_cases each-kind)
  runup_add_job(NAME staging.plan.pool-fails ${aware} ${quiet}
    ENV RUNUP_CHECK_POOL=all-routes SHIM_FAULT=zeros,kind=pool
    EXPECT "message: direct.*pool: staged" "note .device-mpi-staged.[^\n]*${pool_memory}[^\n]*${eight_bytes}"
    COMMAND test_staging_cases each-kind)
endif()
runup_add_job(NAME staging.plan.crash-points-to-staging RANKS 2 SIM SHIM PRELOAD runup_hook FAILS
  ENV SHIM_FAULT=segfault EXPECT "device-mpi-crash.*runup stage" COMMAND test_staging_cases each-kind)
runup_add_staging_case(plan.few-trials message SHIM ${quiet} EXPECT "message: direct"
  ENV SHIM_FAULT=abort,op=iallreduce+ireduce+ibcast SHIM_FAULT2=abort,kind=pool)
runup_add_job(NAME staging.plan.hook-off ${aware} ${quiet} ENV RUNUP_HOOK=off
  EXPECT "${all_staged}" "device MPI 1, staging 1" COMMAND test_staging_cases each-kind runup-init)
runup_add_job(NAME staging.plan.off-passes-a-crash ${aware} ${quiet} ENV SHIM_FAULT=segfault RUNUP_DEVICE_MPI=off
  EXPECT "${all_staged}" COMMAND test_staging_cases each-kind)
runup_add_job(NAME staging.plan.assume ${aware} REJECT "runup:" ENV RUNUP_DEVICE_MPI=assume
  EXPECT "message: direct.allreduce: direct.iallreduce: direct.bcast: direct.pool: direct"
  COMMAND test_staging_cases each-kind)
runup_add_job(NAME staging.plan.require ${pair} ${quiet} ENV RUNUP_DEVICE_MPI=require
  EXPECT "${all_staged}" "device MPI 0, staging 1" COMMAND test_staging_cases each-kind runup-init)
runup_add_job(NAME staging.plan.report-off ${pair} ENV RUNUP_REPORT=off REJECT "runup:"
  EXPECT "${all_staged}" COMMAND test_staging_cases each-kind)
runup_add_job(NAME staging.plan.beside-host-ranks ${pair} ${quiet} RANKS 4
  RANK_ENV 2:RUNUP_GPU=off 3:RUNUP_GPU=off EXPECT "message: staged" COMMAND test_staging_cases message)

runup_add_job(NAME staging.window.untried ${aware} EXPECT "warning .device-mpi-unstaged" "window: passed on"
  REJECT "mpi-unstaged.*mpi-unstaged" COMMAND test_staging_cases window)
runup_add_staging_case(window.cpu-can-reach-it window SHIM ENV SHIM_CLAIM=no SIM_HOST_SIDE=host-memory
  EXPECT "window: passed on")
runup_add_staging_case(window.small-messages-work window SHIM ENV SHIM_FAULT=zeros,op=p2p,min=1000000
  EXPECT "window: passed on")
runup_add_job(NAME staging.window.works ${aware} ${quiet} ENV RUNUP_CHECK_OPS=one-sided
  EXPECT "window: passed on" COMMAND test_staging_cases window)
runup_add_job(NAME staging.window.broken ${aware} ENV RUNUP_CHECK_OPS=one-sided SHIM_FAULT=zeros,op=put
  EXPECT "error .device-mpi-unstaged" "window: refused" COMMAND test_staging_cases window)
runup_add_job(NAME staging.window.put-from-bottom ${aware} EXPECT "mpi-unstaged.*MPI_Put"
  COMMAND test_staging_cases put-from-bottom)
runup_add_job(NAME staging.window.is-not-advised RANKS 2 SIM SHIM PRELOAD runup_hook
  ENV RUNUP_CHECK_OPS=one-sided SHIM_FAULT=zeros,op=put EXPECT "warning .device-mpi-broken" REJECT "runup stage"
  COMMAND test_staging_cases message)
runup_add_job(NAME staging.window.accumulate ${aware} ENV RUNUP_CHECK_OPS=one-sided
  EXPECT "mpi-unstaged.*MPI_Accumulate" COMMAND test_staging_cases accumulate)

# How a program gets it.
set(once ${quiet} REJECT "mpi-staged.*mpi-staged" EXPECT "${all_staged}" "note .device-mpi-staged")
runup_add_job(NAME staging.start.runup-init ${pair} ${once} EXPECT "device MPI 0, staging 1"
  COMMAND test_staging_cases each-kind runup-init)
runup_add_job(NAME staging.start.runup-init-later ${pair} ${once} COMMAND test_staging_cases each-kind runup-init-later)
runup_add_job(NAME staging.start.after-the-hook RANKS 2 SIM PRELOAD runup_hook runup_staging ${once}
  COMMAND test_staging_cases each-kind)
runup_add_job(NAME staging.start.before-the-hook ${pair} PRELOAD runup_hook ${once}
  COMMAND test_staging_cases each-kind)
runup_add_job(NAME staging.start.absent RANKS 2 SIM SHIM EXPECT "device MPI 1, staging 0" "message: direct"
  COMMAND test_staging_cases message runup-init)
runup_add_job(NAME staging.start.behind-mpi RANKS 2 SIM PRELOAD ${MPI_C_LIBRARIES} runup_staging FAILS
  ENV RUNUP_DEVICE_MPI=require EXPECT "warning .staging-failed" "error .device-mpi-broken"
  REJECT "mpi-staged" COMMAND test_staging_cases each-kind runup-init)
