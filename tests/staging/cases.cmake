# Single cases, which cases/ has by name.
runup_add_plain_program(cases cases/choice.c cases/freed.c cases/guest.c cases/main.c cases/memory.c
  cases/types.c)
target_link_libraries(test_staging_cases PRIVATE runup Threads::Threads ${CMAKE_DL_LIBS})
set(pair RANKS 2 ${staged})
set(quiet REJECT "runup: (warning|error)" "leaked handle")

foreach(case host-and-managed earlier-copies two-devices threads too-long steady-state idle-is-bounded
    large-steady-state many-requests freed-sends freed-receives freed-then-probe freed-then-sent-on
    freed-then-disconnect callback-waits bottom relative-addresses missing-neighbour
    short-unpack interleaved face)
  runup_add_job(NAME staging.${case} ${pair} ${quiet} COMMAND test_staging_cases ${case})
endforeach()
if(RUNUP_TEST_MPI MATCHES "^openmpi") # MPICH would keep its own lock
  runup_add_job(NAME staging.handler-jumps ${pair} ${quiet} COMMAND test_staging_cases handler-jumps)
endif()
runup_add_job(NAME staging.freed-in-threads ${pair} ${quiet} ENV RUNUP_DEVICE_MPI=off
  RANK_ENV 0:SIM_FAIL=MemcpyAsync:sleep1 COMMAND test_staging_cases freed-in-threads)
runup_add_job(NAME staging.runs-out ${pair} ENV SIM_PINNED_MIB=3
  EXPECT "error .staging-failed.[^\n]*pinned host memory has run out .4 MiB more" "MPI_Isend"
  COMMAND test_staging_cases runs-out)
runup_add_job(NAME staging.past-the-allocation ${pair}
  EXPECT "error .staging-failed.[^\n]*could not copy" COMMAND test_staging_cases past-the-allocation)

set(all_staged "message: staged.allreduce: staged.iallreduce: staged.bcast: staged.pool: staged")
if(RUNUP_TEST_MPI_CUDA AND RUNUP_TEST_MPI STREQUAL "openmpi5")
  set(works_in_part ${pair} ENV OMPI_MCA_opal_cuda_support=1 ${quiet})
  runup_add_job(NAME staging.works-in-part.each-kind ${works_in_part}
    EXPECT "message: direct.allreduce: direct.iallreduce: staged.bcast: direct" "pool: staged"
    COMMAND test_staging_cases each-kind)
  foreach(case from-host-to-itself bottom)
    runup_add_job(NAME staging.works-in-part.${case} ${works_in_part} COMMAND test_staging_cases ${case})
  endforeach()
  runup_add_job(NAME staging.works-in-part.to-itself-from-any ${works_in_part} ENV RUNUP_CHECK_OPS=p2p
    COMMAND test_staging_cases to-itself-from-any)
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

# What the check decides.
set(each_kind COMMAND test_staging_cases each-kind)
set(aware ${pair} SHIM)
runup_add_job(NAME staging.plan.direct ${aware} ${quiet} ENV RUNUP_CHECK_POOL=all-routes
  EXPECT "message: direct.allreduce: direct.iallreduce: direct.bcast: direct.pool: direct" ${each_kind})
runup_add_job(NAME staging.plan.one-query ${aware} ${quiet} COMMAND test_staging_cases one-query)
runup_add_job(NAME staging.plan.one-kind-fails ${aware} ${quiet} ENV SHIM_FAULT=flip,op=allreduce
  EXPECT "message: direct.allreduce: staged.iallreduce: direct.bcast: direct"
  "device-mpi-staged[^\n]*MPI_Allreduce[^\n]*wrong" ${each_kind})
runup_add_job(NAME staging.plan.large-messages-fail ${aware} ${quiet} ENV SHIM_FAULT=zeros,op=p2p,min=1000000
  EXPECT "${all_staged}" ${each_kind})
runup_add_job(NAME staging.plan.one-route-fails ${aware} ${quiet} NODES A:2,B:2
  ENV SHIM_FAULT=zeros,op=p2p,route=between-nodes EXPECT "message: staged" "between-nodes"
  COMMAND test_staging_cases message)
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME staging.plan.pool-is-untried ${aware} ${quiet}
    EXPECT "message: direct.*pool: staged" "pool are staged.*RUNUP_CHECK_POOL=all-routes" ${each_kind})
  runup_add_job(NAME staging.plan.pool-fails ${aware} ${quiet}
    ENV RUNUP_CHECK_POOL=all-routes SHIM_FAULT=zeros,kind=pool
    EXPECT "message: direct.*pool: staged" "any call with pool memory" ${each_kind})
endif()
runup_add_job(NAME staging.plan.crash-points-to-staging RANKS 2 SIM SHIM PRELOAD runup_hook FAILS
  ENV SHIM_FAULT=segfault EXPECT "device-mpi-crash.*exec --staging" ${each_kind})
runup_add_job(NAME staging.plan.off-passes-a-crash ${aware} ${quiet} ENV SHIM_FAULT=segfault RUNUP_DEVICE_MPI=off
  EXPECT "${all_staged}" ${each_kind})
runup_add_job(NAME staging.plan.assume ${aware} REJECT "runup:" ENV RUNUP_DEVICE_MPI=assume
  EXPECT "message: direct.allreduce: direct.iallreduce: direct.bcast: direct.pool: direct" ${each_kind})
runup_add_job(NAME staging.plan.require ${pair} ${quiet} ENV RUNUP_DEVICE_MPI=require
  EXPECT "${all_staged}" "device MPI 0, staging 1" ${each_kind} runup-init)
runup_add_job(NAME staging.plan.report-off ${pair} ENV RUNUP_REPORT=off REJECT "runup:"
  EXPECT "${all_staged}" ${each_kind})
runup_add_job(NAME staging.plan.beside-host-ranks ${pair} ${quiet} RANKS 4
  RANK_ENV 2:RUNUP_GPU=off 3:RUNUP_GPU=off EXPECT "message: staged" COMMAND test_staging_cases message)

runup_add_job(NAME staging.window.untried ${aware} EXPECT "warning .device-mpi-unstaged" "window: passed on"
  REJECT "mpi-unstaged.*mpi-unstaged" COMMAND test_staging_cases window)
runup_add_job(NAME staging.window.works ${aware} ${quiet} ENV RUNUP_CHECK_OPS=one-sided
  EXPECT "window: passed on" COMMAND test_staging_cases window)
runup_add_job(NAME staging.window.broken ${aware} ENV RUNUP_CHECK_OPS=one-sided SHIM_FAULT=zeros,op=put
  EXPECT "error .device-mpi-unstaged" "window: refused" COMMAND test_staging_cases window)
runup_add_job(NAME staging.window.put-from-bottom ${aware} EXPECT "mpi-unstaged.*MPI_Put"
  COMMAND test_staging_cases put-from-bottom)
runup_add_job(NAME staging.window.accumulate ${aware} ENV RUNUP_CHECK_OPS=one-sided
  EXPECT "mpi-unstaged.*MPI_Accumulate" COMMAND test_staging_cases accumulate)

# How a program gets it.
set(once ${quiet} "mpi-staged.*mpi-staged" EXPECT "${all_staged}" "note .device-mpi-staged")
runup_add_job(NAME staging.start.runup-init ${pair} ${once} EXPECT "device MPI 0, staging 1" ${each_kind} runup-init)
runup_add_job(NAME staging.start.runup-init-later ${pair} ${once} ${each_kind} runup-init-later)
runup_add_job(NAME staging.start.after-the-hook RANKS 2 SIM PRELOAD runup_hook runup_staging ${once} ${each_kind})
runup_add_job(NAME staging.start.before-the-hook ${pair} PRELOAD runup_hook ${once} ${each_kind})
runup_add_job(NAME staging.start.absent RANKS 2 SIM SHIM EXPECT "device MPI 1, staging 0" "message: direct"
  COMMAND test_staging_cases message runup-init)
runup_add_job(NAME staging.start.behind-mpi RANKS 2 SIM PRELOAD ${MPI_C_LIBRARIES} runup_staging FAILS
  ENV RUNUP_DEVICE_MPI=require EXPECT "staging-failed[^\n]*loaded after MPI" "error .device-mpi-broken"
  REJECT "mpi-staged" ${each_kind} runup-init)
if(NOT RUNUP_SANITIZE)
  runup_add_job(NAME staging.never-matched ${pair} EXPECT "warning .staging-failed.[^\n]*freed the request"
    COMMAND test_staging_cases never-matched)
endif()
