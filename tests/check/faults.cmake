# Faults that hit only some transfers.
set(two_nodes NODES A:2,B:2)
# Without a decoy a CPU touch is a crash, so those cases give wrong data instead.
if(RUNUP_DEVICE STREQUAL "cuda")
  set(on_cpu host-copy)
  runup_add_job(NAME check.touch-with-right-bytes ${check_defaults} SHIM
    ENV SHIM_FAULT=touch,route=on-node,min=100000
    COMMAND test_check_verdict no plain/self=works "plain/on-node=broken:on the CPU")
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
      COMMAND test_check_verdict yes "plain/allreduce=broken:returned an error"
        "plain/bcast=broken:returned an error" plain/alltoall=works has=nonblocking)
  endforeach()
endforeach()
runup_add_job(NAME check.untried-is-untested ${check_defaults} SHIM
  ENV SHIM_FAULT=segfault,op=iallreduce+ireduce+allreduce+put+get
  COMMAND test_check_verdict yes quiet plain/between-nodes=untested plain/iallreduce=untested
    plain/get=untested lacks=collectives lacks=nonblocking lacks=one-sided never=device:iallreduce
    never=device:ireduce "reason=(self, on-node) from 8 B to 2 MiB, one message at a time")

runup_add_job(NAME check.zeros ${check_defaults} SHIM ENV SHIM_FAULT=zeros
  COMMAND test_check_verdict no "plain/on-node=broken:wrong data: zeros")
runup_add_job(NAME check.nothing ${check_defaults} SHIM ENV SHIM_FAULT=nothing
  COMMAND test_check_verdict no "plain/on-node=broken:wrong data: nothing")
runup_add_job(NAME check.one-byte-on-one-rank ${check_defaults} SHIM ${two_nodes}
  ENV SHIM_FAULT=flip,rank=3,side=receive,route=between-nodes,min=2000000,at=777777
  EXPECT "between-nodes, 2 MiB.*rank 1 to rank 3"
  COMMAND test_check_verdict no plain/on-node=works plain/between-nodes=broken)
runup_add_job(NAME check.offset-between-nodes ${check_defaults} SHIM NODES A:1,B:1
  ENV SHIM_FAULT=wrap,route=between-nodes EXPECT "guard area.*at offset 131136"
  COMMAND test_check_verdict no plain/self=works plain/on-node=untested
    "plain/between-nodes=broken:guard area")
runup_add_job(NAME check.self-can-be-waived ${check_defaults} SHIM ENV SHIM_FAULT=segfault,route=self
  COMMAND test_check_verdict waive-self yes plain/self=untested)

runup_add_job(NAME check.nonblocking-reductions ${check_defaults} SHIM RANKS 4
  ENV SHIM_FAULT=${on_cpu},op=iallreduce+ireduce RUNUP_CHECK_OPS=nonblocking-collectives
  EXPECT "give this operation host buffers"
  COMMAND test_check_verdict yes lacks=nonblocking plain/iallreduce=broken plain/ireduce=broken
    plain/ibcast=works)
runup_add_job(NAME check.get-completes-late ${check_defaults} SHIM
  ENV SHIM_FAULT=late,op=get RUNUP_CHECK_OPS=one-sided EXPECT "MPI_Get with a local flush"
  COMMAND test_check_verdict yes lacks=one-sided plain/put=works plain/get=broken)

set(under_load SHIM_FAULT=flip,min=513,max=4096,allocations=17,in-flight=2)
runup_add_job(NAME check.under-load.quick ${check_defaults} SHIM ENV ${under_load}
  COMMAND test_check_verdict yes "reason=one message at a time")
runup_add_job(NAME check.under-load.deep ${check_defaults} SHIM TIMEOUT 180
  ENV ${under_load},kind=plain,route=on-node SHIM_FAULT2=flip,kind=pool+managed,route=self
    RUNUP_CHECK_OPS=p2p
  EXPECT "1536 B" COMMAND test_check_verdict deep no "plain/on-node=broken:from 20 allocations")

runup_add_job(NAME check.host-fails-too ${check_defaults} SHIM ENV SHIM_FAULT=flip,host=1
  EXPECT "MPI itself is at fault" REJECT "device-mpi-broken"
  COMMAND test_check_verdict status=mpi no never=device:p2p)
runup_add_job(NAME check.host-fails-too-when-large ${check_defaults} SHIM
  ENV SHIM_FAULT=zeros,host=1,min=70000 EXPECT "MPI itself is at fault.*96 KiB"
  REJECT "device-mpi-broken" COMMAND test_check_verdict status=mpi)
runup_add_job(NAME check.host-collective-fails-too ${check_defaults} SHIM
  ENV SHIM_FAULT=flip,host=1,op=bcast RUNUP_CHECK_OPS=collectives EXPECT "MPI itself is at fault"
  COMMAND test_check_verdict yes "plain/bcast=broken:host buffers too" never=device:bcast)
runup_add_job(NAME check.copy-fails-on-one-rank ${check_defaults} SHIM ENV SIM_FAIL_RANK1=Memcpy:700:5
  COMMAND test_check_verdict no "plain/self=broken:could not copy")

runup_add_job(NAME check.allocator.pool ${check_defaults} SHIM ENV SHIM_FAULT=${on_cpu},kind=pool
  EXPECT "from the test's allocator.*Plain device memory works" REJECT "Kokkos_ENABLE"
  COMMAND test_check_verdict allocator=pool no plain/on-node=works program/on-node=broken)
runup_add_job(NAME check.allocator.slice-in-runup-check ${check_defaults} SHIM
  ENV SHIM_FAULT=wait-error,kind=pool,min=25800,max=25800
  COMMAND test_check_verdict again allocator=slice no plain/on-node=works
    "program/on-node=broken:returned an error")
runup_add_job(NAME check.allocator.empty-on-one-rank ${check_defaults} SHIM EXPECT "returned NULL"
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
foreach(seed RANGE 1 ${fatal})
  runup_add_job(NAME check.mix.fatal-${seed} NODES A:2,B:1 FAILS ${mixing} ${hang_limit}
    EXPECT "expect a (crash|hang) on the route ([a-z-]+)\\..*device-mpi-\\1[^(]*\\(device buffers, \\2,"
    COMMAND test_check_fault_mix fatal ${seed})
endforeach()
