# One node of several is unlike the others, or its transfers fail or are slow.
set(three NODES node1:1,node2:1,node3:1 SIM SHIM)
set(six NODES node1:1,node2:1,node3:1,node4:1,node5:1,node6:1 SIM SHIM TIMEOUT 120)

set(differ "warning .nodes-differ")

# The facts are the odd node's, and then the others'. They stand before the finding's rank and host.
function(runup_add_odd_node name node setting facts)
  runup_add_job(NAME doctor.nodes-differ.${name} ${three} ENV RUNUP_DEVICE_MPI=off SLURM_JOB_ID=7 "${setting}" FAILS
    EXPECT_WRAPPED "${differ}.*${node}.*${facts}.* rank [0-9] on ${node}," "sbatch --exclude='${node}'"
    COMMAND ${doctor} --strict)
endfunction()
runup_add_odd_node(missing-gpu node2 SIM_DEVICES_ON_node2=3 "3 GPUs.*node1.* 1 .*4 GPUs")
runup_add_odd_node(first-node node1 SIM_DEVICES_ON_node1=3 "3 GPUs.*node2.* 1 .*4 GPUs")
runup_add_odd_node(model node2 "SIM_NAME_ON_node2=Simulated GPU,Other" "Other.*Simulated GPU.*node1.*Simulated GPU")
runup_add_odd_node(gpu-memory node3 SIM_MEMORY_MIB_ON_node3=16384,12000,16384 "12000 MiB.*node1.*16384 MiB")
set(odd_driver "(CUDA|Level Zero) [0-9.]+, driver (99.1|33474)")
runup_add_odd_node(driver node2 SIM_DRIVER_VERSION_ON_node2=99010 "${odd_driver}.*node1.* driver [0-9]")
runup_add_odd_node(mpi node2 SHIM_VERSION_ON_node2=openmpi5 "Open MPI 5[0-9.]+.*node1.* [0-9]+[.][0-9]")
if(NOT RUNUP_SANITIZE)
  runup_add_job(NAME doctor.nodes-differ.memory-and-library ${three} ENV RUNUP_DEVICE_MPI=off
    EXPECT_WRAPPED "${differ}.*57344 MiB.*libfabric.so.1.18.*libfabric.so.1.20.* rank 1 on node2,.*${odd_traits}"
    REJECT "sbatch|bsub|flux batch" node3
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/odd_node.sh" $<TARGET_FILE:runup_sim_gtl_cuda> ${doctor})
endif()
runup_add_job(NAME doctor.nodes-differ.map-claims-no-more ${three} ENV RUNUP_DEVICE_MPI=off SIM_DRIVER_VERSION_ON_node2=13010
  EXPECT "${differ}.* rank 1 on node2," "node1 and 2 ${like_nodes}" COMMAND ${doctor})
runup_add_job(NAME doctor.nodes-differ.quiet-setting ${three} ENV RUNUP_DEVICE_MPI=off RUNUP_REPORT=off SIM_DEVICES_ON_node2=3
  EXPECT_WRAPPED "${differ}.*3 GPUs.* rank 1 on node2," COMMAND ${doctor})

# A node may differ without being the sick one.
set(unblamed ENV RUNUP_DEVICE_MPI=off SLURM_JOB_ID=7 REJECT exclude COMMAND ${doctor})
runup_add_job(NAME doctor.nodes-differ.has-more ${three} ENV SIM_DEVICES=3 SIM_DEVICES_ON_node3=4
  EXPECT_WRAPPED "${differ}.*node3.*4 GPUs.* rank 2 on node3,.*${check_every_node}" ${unblamed})
runup_add_job(NAME doctor.nodes-differ.half-and-half NODES node1:1,node2:1,node3:1,node4:1 SIM
  ENV SIM_NAME_ON_node3=Other SIM_NAME_ON_node4=Other
  EXPECT_WRAPPED "${differ}.*node3.*Other.* on node.3-4.," ${unblamed})
runup_add_job(NAME doctor.nodes-differ.mask ${three} RANK_ENV 0:CUDA_VISIBLE_DEVICES=0,1
  EXPECT_WRAPPED "${differ}.*2 GPUs.*CUDA_VISIBLE_DEVICES.* rank 0 on node1," ${unblamed})
runup_add_job(NAME doctor.nodes-differ.fewer-than-its-mask NODES node1:2,node2:2,node3:1 SIM
  ENV RUNUP_DEVICE_MPI=off SLURM_JOB_ID=7 CUDA_VISIBLE_DEVICES=0,1,2,3 SIM_DEVICES_ON_node3=3
  EXPECT_WRAPPED "${differ}.*3 GPUs.* on node3,.*--exclude='node3'" REJECT CUDA_VISIBLE_DEVICES COMMAND ${doctor})

# Ranks that abstain.
runup_add_job(NAME doctor.nodes-differ.first-rank-abstains NODES node1:2,node2:2,node3:2 SIM
  ENV RUNUP_DEVICE_MPI=off SIM_DRIVER_VERSION_ON_node2=99010 RANK_ENV 0:RUNUP_GPU=off 2:RUNUP_GPU=off 4:RUNUP_GPU=off
  EXPECT_WRAPPED "${differ}.*${odd_driver}.* rank 3 on node2," COMMAND ${doctor})
runup_add_job(NAME doctor.nodes-alike.server-takes-no-gpu NODES node1:2,node2:2,node3:2 SIM
  ENV RUNUP_DEVICE_MPI=off CUDA_VISIBLE_DEVICES=0,1 RANK_ENV 4:RUNUP_GPU=off 5:CUDA_VISIBLE_DEVICES=0
  COMMAND ${doctor} --strict)
if(NOT RUNUP_SANITIZE)
  runup_add_job(NAME doctor.nodes-alike.node-of-servers ${three} ENV RUNUP_DEVICE_MPI=off RANK_ENV 1:RUNUP_GPU=off
    REJECT 57344
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/odd_node.sh" $<TARGET_FILE:runup_sim_gtl_cuda> ${doctor})
endif()

runup_add_job(NAME doctor.nodes-differ.four-causes ${six} ENV RUNUP_DEVICE_MPI=off SLURM_JOB_ID=7 SIM_DEVICES_ON_node2=3
  SIM_NAME_ON_node3=Other SIM_MEMORY_MIB_ON_node4=9000 SIM_DEVICES_ON_node5=5
  EXPECT_WRAPPED "${differ}.*node4.*9000 MiB.*${mixed_causes}.* ranks 3-4 on node.4-5.,"
  "--exclude='node3'" REJECT "exclude='node.4" COMMAND ${doctor})
runup_add_job(NAME doctor.nodes-differ.two-causes ${six}
  ENV RUNUP_DEVICE_MPI=off SIM_DEVICES_ON_node2=3 SIM_DEVICES_ON_node3=3 SIM_NAME_ON_node5=Other FLUX_JOB_ID=f1
  EXPECT_WRAPPED "3 GPUs.* on node.2-3.,.*--requires=-host:'node.2-3.'.*Other.* on node5,.*-host:'node5'"
  COMMAND ${doctor})
runup_add_job(NAME doctor.nodes-differ.comes-before-its-effects NODES node1:2,node2:2 SIM
  ENV RUNUP_DEVICE_MPI=off SIM_DEVICES=2 SIM_DEVICES_ON_node2=1
  EXPECT "${fit}.*${differ}.*warning .device-shared" COMMAND ${doctor})
runup_add_job(NAME doctor.nodes-differ.of-two NODES node1:1,node2:1 SIM ENV RUNUP_DEVICE_MPI=off SIM_DEVICES_ON_node1=3
  EXPECT_WRAPPED "${differ}.*node1.*3 GPUs.*node2.*4 GPUs.* rank 0 on node1," COMMAND ${doctor})
runup_add_job(NAME doctor.nodes-alike NODES node1:2,node2:2,node3:1 SIM SHIM
  ENV SIM_MEMORY_MIB_ON_node2=16300 CUDA_VISIBLE_DEVICES=0,1 RANK_ENV 4:CUDA_VISIBLE_DEVICES=0
  COMMAND ${doctor} --strict)
runup_add_job(NAME doctor.nodes-differ.quiet-job ${three} ENV SIM_DEVICES_ON_node2=3 REJECT "runup:" COMMAND test_start)

runup_add_job(NAME doctor.dead-gpu ${three} ENV SIM_DEVICES_ON_node2=0 SLURM_JOB_ID=7 FAILS
  EXPECT_WRAPPED "error .no-device.*sbatch --exclude='node2'" REJECT nodes-differ COMMAND ${doctor})
runup_add_job(NAME doctor.no-gpu-anywhere ${three} ENV SIM_DEVICES=0 SLURM_JOB_ID=7 FAILS
  EXPECT "error .no-device" REJECT exclude COMMAND ${doctor})

set(between route=between-nodes)
set(broken "warning .device-mpi-broken")
set(bad_spacing "[a-z][.]([A-Z]|  )") # between the sentences of remedies that are joined
foreach(fault flip,side=send flip,side=receive post-error,side=send flip,min=100000 host-copy)
  string(REGEX REPLACE "[,=]" "-" name ${fault})
  runup_add_job(NAME doctor.bad-link.${name} ${six} ENV SHIM_FAULT_ON_node4=${fault},${between},op=p2p SLURM_JOB_ID=7
    EXPECT_WRAPPED "${broken}.*${both_links}.* rank 3 on node4," "sbatch --exclude='node4'" COMMAND ${doctor})
endforeach()
runup_add_job(NAME doctor.bad-link.host-buffers ${six} ENV SHIM_FAULT_ON_node1=flip,${between},side=send,host=1 FAILS
  ENV SLURM_JOB_ID=7
  EXPECT_WRAPPED "error .host-mpi-broken.*${both_links}.* rank 0 on node1,.*${check_the_link}.*--exclude='node1'"
  REJECT "${bad_spacing}" COMMAND ${doctor})
runup_add_job(NAME doctor.bad-link.uneven-nodes NODES node1:1,node2:3,node3:2,node4:1 SIM SHIM TIMEOUT 120
  ENV SHIM_FAULT=flip,${between},side=send,rank=3
  EXPECT_WRAPPED "${broken}.*${both_links}.* ranks 1-3 on node2," COMMAND ${doctor})
runup_add_job(NAME doctor.bad-link.ranks-abstain NODES node1:2,node2:1,node3:2,node4:1,node5:1 SIM SHIM TIMEOUT 120
  ENV SHIM_FAULT_ON_node3=flip,${between},side=send,op=p2p RANK_ENV 0:RUNUP_GPU=off 2:RUNUP_GPU=off 3:RUNUP_GPU=off
  EXPECT_WRAPPED "${broken}.*${both_links}.* rank 4 on node3," REJECT "${bad_spacing}"
  COMMAND ${doctor})
runup_add_job(NAME doctor.bad-link.under-load ${three} TIMEOUT 240
  ENV SHIM_FAULT_ON_node2=flip,${between},side=send,allocations=15 RUNUP_CHECK_OPS=p2p
  EXPECT_WRAPPED "${broken}.*${both_links}.*1536 B.* rank 1 on node2,"
  COMMAND ${doctor} --deep)
runup_add_job(NAME doctor.bad-link.two-nodes NODES node1:1,node2:1 SIM SHIM
  ENV SHIM_FAULT_ON_node2=flip,${between},side=send SLURM_JOB_ID=7
  EXPECT_WRAPPED "${broken}.*node1.*node2.* on node.1-2.," REJECT "${both_links}" exclude COMMAND ${doctor})
runup_add_job(NAME doctor.bad-link.every-route ${six} ENV SHIM_FAULT_ON_node4=flip,side=send
  EXPECT_WRAPPED "${broken}.*node4.* rank 3 on node4," REJECT "${both_links}" COMMAND ${doctor})
runup_add_job(NAME doctor.bad-link.everywhere ${three} ENV SHIM_FAULT=flip,${between} SLURM_JOB_ID=7
  EXPECT "${broken}.* on node.1-3.," REJECT "${both_links}" exclude COMMAND ${doctor})
runup_add_job(NAME doctor.bad-link.only-node-with-a-pair NODES node1:2,node2:1,node3:1 SIM SHIM
  ENV SHIM_FAULT=flip,route=on-node,op=p2p SLURM_JOB_ID=7 EXPECT device-mpi-broken REJECT exclude COMMAND ${doctor})

set(slow ${six} ENV RUNUP_CHECK_OPS=p2p RUNUP_CHECK_POOL=off SLURM_JOB_ID=7)
runup_add_job(NAME doctor.slow-node ${slow} ENV SHIM_FAULT_ON_node4=slow,side=receive
  EXPECT_WRAPPED "warning .node-slow.*node4.* on node4,.*--exclude='node4'" REJECT "${both_links}" COMMAND ${doctor})
runup_add_job(NAME doctor.slow-node.link ${slow} ENV SHIM_FAULT_ON_node4=slow,side=receive,${between},host=1,kind=pinned
  EXPECT_WRAPPED "warning .node-slow.*${both_links}.* on node4," "node-slow.*${host_buffers}.* on node4,"
  COMMAND ${doctor})
runup_add_job(NAME doctor.slow-node.all-alike ${slow} ${three} ENV SHIM_FAULT=slow,side=receive,route=self
  COMMAND ${doctor} --strict)
# The shim stands in for the time slices, whose length depends on the machine.
set(waits SIM SHIM TIMEOUT 120 ENV RUNUP_CHECK_OPS=p2p RUNUP_CHECK_POOL=off SHIM_FAULT_ON_node1=slow,side=receive,route=on-node)
runup_add_job(NAME doctor.slow-node.ranks-have-cpus NODES node1:2,node2:2 ${waits}
  EXPECT_WRAPPED "warning .node-slow.* on node1," REJECT "${both_links}" COMMAND ${pinned} 0-1:0-1:0-1:0-1 ${doctor})
runup_add_job(NAME doctor.slow-node.ranks-take-turns NODES node1:3,node2:2 ${waits}
  REJECT node-slow COMMAND ${pinned} 0-1:0-1:0-1:0-1:0-1 ${doctor})
