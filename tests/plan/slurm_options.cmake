# Slurm's options, in and out. tests/slurm/plan.cmake holds both against the real srun.
function(expect_srun_line name cpus masks gpus)
  runup_add_job(NAME plan.${name} NO_LAUNCHER
    EXPECT "^--ntasks-per-node=[0-9]+ --gpus-per-node=4 --cpu-bind=mask_cpu:${masks} --gpu-bind=map_gpu:${gpus}\n?$"
    COMMAND runup_cli plan ${node} --srun --cpus "${cpus}" ${ARGN})
endfunction()

expect_srun_line(srun 1:0 0x2,0x1 2,1)
expect_srun_line(mask-cpu mask_cpu:0x2,1,0003 0x2,0x1,0x3 2,1,3)
expect_srun_line(map-cpu map_cpu:1*2,0x0 0x2,0x2,0x1 2,3,1)
expect_srun_line(list-starts-over map_cpu:1,0 0x2,0x1,0x2,0x1 2,0,3,1 --ranks 4)
expect_srun_line(plain-lists-start-over 1:0 0x2,0x1,0x2,0x1 2,0,3,1 --ranks 4)
expect_srun_line(list-is-longer mask_cpu:2*8 0x2 2 --ranks 1)
expect_srun_line(whole-option --cpu-bind=verbose,mask_cpu:2,1 0x2,0x1 2,1)
expect_srun_line(option-as-pasted " --CPU_BIND 'Mask_CPU: 0X2 * 1, \\\r\n  0x1,'\r" 0x2,0x1 2,1)
expect_srun_line(srun-for-whole-masks 0-1 0x3 0)
runup_add_job(NAME plan.srun-for-unpinned-ranks NO_LAUNCHER
  EXPECT " --cpu-bind=none --gpu-bind=map_gpu:0,1,2\n?$" COMMAND runup_cli plan ${node} --ranks 3 --srun)
runup_add_job(NAME plan.srun-for-one-moved-rank NO_LAUNCHER ENV RUNUP_CPU_BIND=near-device
  EXPECT " --cpu-bind=mask_cpu:0x1 " COMMAND runup_cli plan ${node} --ranks 1 --srun)
runup_add_job(NAME plan.cpu-bind-as-a-flag NO_LAUNCHER EXPECT "mask_cpu:0x2,0x1 --gpu-bind=map_gpu:2,1"
  COMMAND runup_cli plan ${node} --cpu-bind=verbose --cpu-bind=map_cpu:1,0 --srun)

# LUMI's guide gives these two bindings, under which each rank's GPU is its local rank.
if(RUNUP_SHARED_DIR)
  set(lumi_masks 7e000000000000,7e00000000000000,7e0000,7e000000,7e,7e00,7e00000000,7e0000000000)
  foreach(bind mask_cpu:${lumi_masks} map_cpu:49,57,17,25,1,9,33,41)
    string(REGEX REPLACE "_.*" "" kind "${bind}")
    runup_add_job(NAME plan.lumi-${kind} NO_LAUNCHER
      EXPECT "\"cpus\": \"49(-54)?\",.*\"cpus\": \"41(-46)?\"," REJECT "\"binding\": \"planned" "\"far\": true"
      COMMAND runup_cli plan --topology "${RUNUP_SHARED_DIR}/topologies/tioga-mi250x.xml" --cpus ${bind} --json)
  endforeach()
endif()

function(expect_bad_cpus name cpus pattern)
  runup_add_job(NAME plan.${name} NO_LAUNCHER FAILS STATUS 1 EXPECT "${pattern}"
    COMMAND runup_cli plan ${node} --cpus "${cpus}" ${ARGN})
endfunction()

expect_bad_cpus(other-binding --cpu-bind=boards "\"boards\".*mask_cpu:.*map_cpu:")
expect_bad_cpus(masks-alone 0x1,0x2 "\"0x1\".*mask_cpu:")
expect_bad_cpus(mask-not-hex mask_cpu:1,0xg "\"0xg\".*${mask_is_not_hex}")
expect_bad_cpus(mask-of-nothing mask_cpu:0x0 "0x0.*${mask_has_no_cpu}")
expect_bad_cpus(mask-off-the-node mask_cpu:1,4 "rank 1.*CPU 2")
expect_bad_cpus(map-of-a-range map_cpu:0-1 "0-1.*map_cpu[^:]")
expect_bad_cpus(no-entries map_cpu: "--cpus.*empty")
expect_bad_cpus(no-repeats map_cpu:0*0 "0[*]0.* 1[^0-9]")
expect_bad_cpus(too-many-repeats map_cpu:0,1*2147483647 "\"1[*]2147483647\".* 4096")
expect_bad_cpus(too-many-ranks map_cpu:0 " 4096[^0-9]+2000000000" --ranks 2000000000)
expect_bad_cpus(too-many-ranks-for-plain-lists 0 " 4096[^0-9]+2000000000" --ranks 2000000000)

runup_add_job(NAME plan.srun-for-several-devices NO_LAUNCHER
  ENV RUNUP_DEVICES_PER_RANK=2 RUNUP_CPU_BIND=near-device
  EXPECT "--cpu-bind=mask_cpu:0x1,0x2 --gpu-bind=mask_gpu:0x3,0xc"
  COMMAND runup_cli plan ${node} --ranks 2 --srun)
runup_add_job(NAME plan.srun-and-json NO_LAUNCHER FAILS STATUS 2 EXPECT "--json" "--srun"
  COMMAND runup_cli plan ${node} --ranks 1 --json --srun)
