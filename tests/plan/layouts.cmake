# Bindings that name no CPU. The node has 2 sockets of 2 NUMA domains of 2 cores, and core n has the
# CPUs n and n + 8. So in a mask, the two bytes are the cores' two threads.
set(node_with_threads --topology "${CMAKE_CURRENT_SOURCE_DIR}/threads.xml")
function(expect_layout name masks)
  runup_add_job(NAME plan.layout.${name} NO_LAUNCHER EXPECT "--cpu-bind=mask_cpu:${masks} "
    COMMAND runup_cli plan ${node_with_threads} --srun --cpu-bind ${ARGN})
endfunction()

expect_layout(map-ldom 0xc0c0,0xc0c,0xc0c,0x303 map_ldom:3,1*2,0x0)
expect_layout(mask-ldom 0xf0f0,0x303,0xf0f0 mask_ldom:0xc,1 --ranks 3)
expect_layout(rank-ldom 0x303,0xc0c,0x3030,0xc0c0,0x303 rank_ldom --ranks 5)
expect_layout(cores 0x303,0x3030,0xc0c,0xc0c0 cores --ranks 4)
expect_layout(cores-as-typed 0xf0f,0xf0f0 " --cpu_bind = 'Verbose, CORES' " --ranks 2)
expect_layout(cores-are-not-split 0x101,0x1010,0x202 cores --ranks 3 -c 1)
expect_layout(cores-span-sockets 0x1f1f cores --ranks 1 -c 10)
expect_layout(threads 0x103,0x1030,0x604 threads --ranks 3 -c 3)
expect_layout(ldoms 0x303,0x3030,0x303 ldoms --ranks 3 -c2)
expect_layout(sockets 0xf0f,0xf0f0,0xf0f sockets --ranks 3)
expect_layout(slurms-core 0x101,0x1010 core --ranks 2 -c 2)
expect_layout(pals-core 0x303,0xc0c core --ranks 2 -d 2)
expect_layout(pals-depth 0x7,0x38,0x1c0 depth --ranks 3 -d 3)
expect_layout(pals-depth-by-default 0xf,0xf0 depth --ranks 2)
expect_layout(pals-list 0x6,0x101 "--cpu-bind=verbose,LIST:1-2: 0,8")
runup_add_job(NAME plan.layout.none NO_LAUNCHER EXPECT "--cpu-bind=none "
  COMMAND runup_cli plan ${node_with_threads} --srun --cpu-bind none --ranks 2)

function(expect_no_layout name status pattern)
  runup_add_job(NAME plan.layout.${name} NO_LAUNCHER FAILS STATUS ${status} EXPECT "${pattern}"
    COMMAND runup_cli plan ${node_with_threads} --cpu-bind ${ARGN})
endfunction()

expect_no_layout(no-such-domain 1 "NUMA domain 5" map_ldom:3,1,5,7)
expect_no_layout(too-few-cores 1 "${too_few_cpus}[^0-9]+9 " cores --ranks 9)
expect_no_layout(too-many-ranks 1 " 4096[^0-9]+5000" threads --ranks 5000)
expect_no_layout(list-after-cores 1 "\"4\"" cores:4 --ranks 1)
expect_no_layout(empty-list 1 "${list_is_empty}" list)
expect_no_layout(no-ranks 2 "--ranks N" cores)
expect_no_layout(no-share 2 "-c.*'0'" cores --ranks 1 -c 0)
expect_no_layout(share-of-a-list 2 "-c.*--cpu-bind" map_cpu:0 -c 2)
runup_add_job(NAME plan.layout.node-from-a-pipe NO_LAUNCHER FAILS STATUS 2 EXPECT pipe
  COMMAND sh -c [[echo | "$0" plan --topology /dev/stdin --cpu-bind map_ldom:0]] $<TARGET_FILE:runup_cli>)
