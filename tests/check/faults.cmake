# Faults that hit only some transfers.
set(two_nodes NODES A:2,B:2)
# Without a decoy a CPU touch is a crash, so those cases give wrong data instead.
if(RUNUP_DEVICE STREQUAL "cuda")
  set(on_cpu host-copy)
  check(touch-with-right-bytes SHIM ENV SHIM_FAULT=touch,route=on-node,min=100000
    ARGS no plain/self=works "plain/on-node=broken:on the CPU")
  check(alltoall-copies-own-block SHIM ENV SHIM_FAULT=own-block RUNUP_CHECK_OPS=collectives
    ARGS yes lacks=collectives plain/allreduce=works plain/bcast=works plain/alltoall=broken)
  check(only-allreduce-works SHIM ENV SHIM_FAULT=correct,op=allreduce SHIM_FAULT2=host-copy
    RUNUP_CHECK_OPS=collectives SHIM_VERSION=intel EXPECT "I_MPI_OFFLOAD"
    ARGS no lacks=collectives plain/allreduce=works plain/bcast=broken plain/on-node=broken)
else()
  set(on_cpu flip)
endif()

check(healthy SHIM ${two_nodes} ENV ${all_ops} REJECT "runup"
  ARGS yes quiet has=collectives has=nonblocking has=one-sided has=peers plain/between-nodes=works)
check(untried-is-untested SHIM ENV SHIM_FAULT=segfault,op=iallreduce+ireduce+allreduce+put+get
  ARGS yes quiet plain/between-nodes=untested plain/iallreduce=untested plain/get=untested
    lacks=collectives lacks=nonblocking lacks=one-sided never=device:iallreduce never=device:ireduce
    "reason=(self, on-node) from 8 B to 2 MiB, one message at a time")

check(zeros SHIM ENV SHIM_FAULT=zeros ARGS no "plain/on-node=broken:wrong data: zeros")
check(nothing SHIM ENV SHIM_FAULT=nothing ARGS no "plain/on-node=broken:wrong data: nothing")
check(one-byte-on-one-rank SHIM ${two_nodes}
  ENV SHIM_FAULT=flip,rank=3,side=receive,route=between-nodes,min=2000000,at=777777
  EXPECT "between-nodes, 2 MiB.*rank 1 to rank 3"
  ARGS no plain/on-node=works plain/between-nodes=broken)
check(offset-between-nodes SHIM NODES A:1,B:1 ENV SHIM_FAULT=wrap,route=between-nodes
  EXPECT "guard area.*at offset 131136"
  ARGS no plain/self=works plain/on-node=untested "plain/between-nodes=broken:guard area")
check(self-can-be-waived SHIM ENV SHIM_FAULT=segfault,route=self
  ARGS waive-self yes plain/self=untested)

check(nonblocking-reductions SHIM RANKS 4 ENV SHIM_FAULT=${on_cpu},op=iallreduce+ireduce
  RUNUP_CHECK_OPS=nonblocking-collectives EXPECT "give this operation host buffers"
  ARGS yes lacks=nonblocking plain/iallreduce=broken plain/ireduce=broken plain/ibcast=works)
check(get-completes-late SHIM ENV SHIM_FAULT=late,op=get RUNUP_CHECK_OPS=one-sided
  EXPECT "MPI_Get with a local flush" ARGS yes lacks=one-sided plain/put=works plain/get=broken)

set(under_load SHIM_FAULT=flip,min=513,max=4096,allocations=17,in-flight=2)
check(under-load.quick SHIM ENV ${under_load} ARGS yes "reason=one message at a time")
check(under-load.deep SHIM TIMEOUT 180 ENV ${under_load},kind=plain,route=on-node
  SHIM_FAULT2=flip,kind=pool+managed,route=self RUNUP_CHECK_OPS=p2p EXPECT "1536 B"
  ARGS deep no "plain/on-node=broken:from 20 allocations")

check(host-fails-too SHIM ENV SHIM_FAULT=flip,host=1 EXPECT "MPI itself is at fault"
  REJECT "device-mpi-broken" ARGS status=mpi no never=device:p2p)
check(host-fails-too-when-large SHIM ENV SHIM_FAULT=zeros,host=1,min=70000
  EXPECT "MPI itself is at fault.*96 KiB" REJECT "device-mpi-broken" ARGS status=mpi)
check(host-collective-fails-too SHIM ENV SHIM_FAULT=flip,host=1,op=bcast RUNUP_CHECK_OPS=collectives
  EXPECT "MPI itself is at fault" ARGS yes "plain/bcast=broken:host buffers too" never=device:bcast)
check(copy-fails-on-one-rank SHIM ENV SIM_FAIL_RANK1=Memcpy:700:5
  ARGS no "plain/self=broken:could not copy")

check(allocator.pool SHIM ENV SHIM_FAULT=${on_cpu},kind=pool
  EXPECT "from the test's allocator.*Plain device memory works" REJECT "Kokkos_ENABLE"
  ARGS allocator=pool no plain/on-node=works program/on-node=broken)
check(allocator.slice-in-runup-check SHIM ENV SHIM_FAULT=wait-error,kind=pool,min=25800,max=25800
  ARGS again allocator=slice no plain/on-node=works "program/on-node=broken:returned an error")
check(allocator.empty-on-one-rank SHIM EXPECT "returned NULL"
  ARGS allocator=null-on-rank-1 no verdict=untested)
check(allocator.works-where-plain-fails SHIM ENV SHIM_FAULT=flip,kind=plain RUNUP_DEVICE_MPI=require
  ARGS allocator=managed yes plain/self=broken program/on-node=works)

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
