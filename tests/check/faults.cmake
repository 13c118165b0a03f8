# Faults that hit only some transfers.
set(two_nodes NODES A:2,B:2)
# Without a decoy a CPU touch is a crash, so those cases give wrong data instead.
if(RUNUP_DEVICE STREQUAL "cuda")
  set(on_cpu host-copy)
  runup_add_job(NAME check.touch-with-right-bytes ${check_defaults} SHIM
    ENV SHIM_FAULT=touch,route=on-node,min=100000
    COMMAND test_check_verdict no plain/self=works plain/on-node=broken:cpu-touch)
  runup_add_job(NAME check.alltoall-copies-own-block ${check_defaults} SHIM
    ENV SHIM_FAULT=own-block RUNUP_CHECK_OPS=collectives
    COMMAND test_check_verdict yes lacks=collectives plain/allreduce=works plain/bcast=works
      plain/alltoall=broken)
  runup_add_job(NAME check.only-allreduce-works ${check_defaults} SHIM
    ENV SHIM_FAULT=correct,op=allreduce SHIM_FAULT2=host-copy RUNUP_CHECK_OPS=collectives
      SHIM_VERSION=intel
    EXPECT "I_MPI_OFFLOAD"
    COMMAND test_check_verdict no lacks=collectives plain/allreduce=works plain/bcast=broken
      plain/on-node=broken)
else()
  set(on_cpu flip)
endif()

runup_add_job(NAME check.healthy ${check_defaults} SHIM ${two_nodes} ENV ${all_ops} REJECT "runup"
  COMMAND test_check_verdict yes quiet has=collectives has=nonblocking has=one-sided has=peers
    plain/between-nodes=works)
# A collective fails on one rank, before or after it has done its part. Later ones are not affected.
foreach(fault post-error wait-error)
  foreach(rank 0 2)
    runup_add_job(NAME check.collective-fails-on-one-rank.${fault}.${rank} ${check_defaults} SHIM RANKS 3
      ENV SHIM_FAULT=${fault},op=allreduce+bcast,rank=${rank} RUNUP_TIMEOUT=10
        RUNUP_CHECK_OPS=collectives,nonblocking-collectives
      COMMAND test_check_verdict yes plain/allreduce=broken:mpi-error
        plain/bcast=broken:mpi-error plain/alltoall=works has=nonblocking)
  endforeach()
endforeach()
runup_add_job(NAME check.untried-is-untested ${check_defaults} SHIM
  ENV SHIM_FAULT=segfault,op=iallreduce+ireduce+allreduce+put+get
  COMMAND test_check_verdict yes quiet plain/between-nodes=untested plain/iallreduce=untested
    plain/get=untested lacks=collectives lacks=nonblocking lacks=one-sided never=device:iallreduce
    never=device:ireduce "reason=(self, on-node)" "reason=8 B" "reason=2 MiB" "reason=${one_at_a_time}")

runup_add_job(NAME check.zeros ${check_defaults} SHIM ENV SHIM_FAULT=zeros
  COMMAND test_check_verdict no plain/on-node=broken:zeros)
runup_add_job(NAME check.nothing ${check_defaults} SHIM ENV SHIM_FAULT=nothing
  COMMAND test_check_verdict no plain/on-node=broken:nothing)
runup_add_job(NAME check.one-byte-on-one-rank ${check_defaults} SHIM ${two_nodes}
  ENV SHIM_FAULT=flip,rank=3,side=receive,route=between-nodes,min=2000000,at=777777
  EXPECT "warning .device-mpi-broken.[^\n]*2 MiB" "device-mpi-broken[^\n]*rank 1 to rank 3"
  COMMAND test_check_verdict no plain/on-node=works plain/between-nodes=broken)
runup_add_job(NAME check.offset-between-nodes ${check_defaults} SHIM NODES A:1,B:1
  ENV SHIM_FAULT=wrap,route=between-nodes RUNUP_TRACE=on EXPECT "between-nodes[^\n]*131136"
  COMMAND test_check_verdict no plain/self=works plain/on-node=untested
    plain/between-nodes=broken:overrun)
runup_add_job(NAME check.self-can-be-waived ${check_defaults} SHIM ENV SHIM_FAULT=segfault,route=self
  COMMAND test_check_verdict waive-self yes plain/self=untested)

runup_add_job(NAME check.nonblocking-reductions ${check_defaults} SHIM RANKS 4
  ENV SHIM_FAULT=${on_cpu},op=iallreduce+ireduce RUNUP_CHECK_OPS=nonblocking-collectives
  EXPECT "warning .device-mpi-broken.*${avoid_the_operation}"
  COMMAND test_check_verdict yes lacks=nonblocking plain/iallreduce=broken plain/ireduce=broken
    plain/ibcast=works)
runup_add_job(NAME check.get-completes-late ${check_defaults} SHIM
  ENV SHIM_FAULT=late,op=get RUNUP_CHECK_OPS=one-sided EXPECT "warning .device-mpi-broken.[^\n]*MPI_Get"
  COMMAND test_check_verdict yes lacks=one-sided plain/put=works plain/get=broken)

set(under_load SHIM_FAULT=flip,min=513,max=4096,allocations=17,in-flight=2)
runup_add_job(NAME check.under-load.quick ${check_defaults} SHIM ENV ${under_load}
  COMMAND test_check_verdict yes "reason=${one_at_a_time}")
runup_add_job(NAME check.under-load.deep ${check_defaults} SHIM TIMEOUT 180
  ENV ${under_load},kind=plain,route=on-node SHIM_FAULT2=flip,kind=pool+managed,route=self
    RUNUP_CHECK_OPS=p2p
  EXPECT "device-mpi-broken[^\n]*1536 B" "device-mpi-broken[^\n]* 20 " # the allocations
  COMMAND test_check_verdict deep no plain/on-node=broken:wrong-data)

runup_add_job(NAME check.host-fails-too ${check_defaults} SHIM ENV SHIM_FAULT=flip,host=1
  EXPECT "error .host-mpi-broken" REJECT "device-mpi-broken"
  COMMAND test_check_verdict status=mpi no never=device:p2p)
runup_add_job(NAME check.host-fails-too-when-large ${check_defaults} SHIM
  ENV SHIM_FAULT=zeros,host=1,min=70000 EXPECT "error .host-mpi-broken.[^\n]*96 KiB"
  REJECT "device-mpi-broken" COMMAND test_check_verdict status=mpi)
runup_add_job(NAME check.host-collective-fails-too ${check_defaults} SHIM
  ENV SHIM_FAULT=flip,host=1,op=bcast RUNUP_CHECK_OPS=collectives EXPECT "warning .host-mpi-broken"
  COMMAND test_check_verdict yes plain/bcast=broken:wrong-on-host-too never=device:bcast)
runup_add_job(NAME check.copy-fails-on-one-rank ${check_defaults} SHIM ENV SIM_FAIL_RANK1=Memcpy:700:5
  COMMAND test_check_verdict no plain/self=broken:copy-failed)

runup_add_job(NAME check.allocator.pool ${check_defaults} SHIM ENV SHIM_FAULT=${on_cpu},kind=pool
  EXPECT "device-mpi-broken[^\n]*the test's allocator.*runup_buffer_create" REJECT "Kokkos_ENABLE"
  COMMAND test_check_verdict allocator=pool no plain/on-node=works program/on-node=broken)
runup_add_job(NAME check.allocator.slice-in-runup-check ${check_defaults} SHIM
  ENV SHIM_FAULT=wait-error,kind=pool,min=25800,max=25800
  COMMAND test_check_verdict again allocator=slice no plain/on-node=works
    program/on-node=broken:mpi-error)
runup_add_job(NAME check.allocator.empty-on-one-rank ${check_defaults} SHIM
  EXPECT "warning .device-mpi-untested.[^\n]*NULL"
  COMMAND test_check_verdict allocator=null-on-rank-1 no verdict=untested)
runup_add_job(NAME check.allocator.works-where-plain-fails ${check_defaults} SHIM
  ENV SHIM_FAULT=flip,kind=plain RUNUP_DEVICE_MPI=require
  COMMAND test_check_verdict allocator=managed yes plain/self=broken program/on-node=works)

set(RUNUP_TEST_FAULT_MIXES 40 CACHE STRING "How many seeded mixes of faults the tests try")
runup_add_test_program(test_check_fault_mix fault_mix.c LINK ${check_libraries} runup_shim)
set(mixes ${RUNUP_TEST_FAULT_MIXES})
if(RUNUP_SANITIZE)
  math(EXPR mixes "${mixes} / 4")
endif()
math(EXPR fatal "(${mixes} + 9) / 10")
math(EXPR half "(${mixes} - ${fatal} + 1) / 2")
math(EXPR limit "60 + 3 * ${half}")
set(mixing SIM SHIM ENV ${one_sided_over_tcp})
runup_add_job(NAME check.mix.even-nodes ${two_nodes} TIMEOUT ${limit} ${mixing}
  COMMAND test_check_fault_mix survivable 1000 ${half})
runup_add_job(NAME check.mix.uneven-nodes NODES A:2,B:1 TIMEOUT ${limit} ${mixing}
  COMMAND test_check_fault_mix survivable 2000 ${half})
# The program names the route, and the ranks in runup's message must fit it.
set(on_node "route on-node.*rank [01] to rank [01]")
set(between_nodes "route between-nodes.*rank ([01] to rank 2|2 to rank [01])")
foreach(seed RANGE 1 ${fatal})
  runup_add_job(NAME check.mix.fatal-${seed} NODES A:2,B:1 FAILS ${mixing} ENV ${hang_limit}
    EXPECT "expect a crash.*error .device-mpi-crash|expect a hang.*error .device-mpi-hang"
      "route self|${on_node}|${between_nodes}"
    REJECT "route self.*${two_ranks}" "${crash_outside_transfers}"
    COMMAND test_check_fault_mix fatal ${seed})
endforeach()
