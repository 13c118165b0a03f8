# Integrated GPUs, partitions, XNACK, and masks that stack.

runup_add_job(NAME placement.masks-stack RANKS 1 SIM
  ENV RUNUP_DEVICE_MPI=off ROCR_VISIBLE_DEVICES=2,3 CUDA_VISIBLE_DEVICES=2,3
  EXPECT "Try:[^\n]*CUDA_VISIBLE_DEVICES[^=]+ 2 [^=]*ROCR_VISIBLE_DEVICES[^=]"
  COMMAND test_start --status device --finding no-device)

if(RUNUP_TEST_GPU_KOKKOS)
  return() # it was built for another architecture than these GPUs have
endif()

set(desktop SIM_DEVICES=2 SIM_ARCH=gfx1036,gfx1100 RUNUP_SHARING=allow)
runup_add_job(NAME placement.desktop-apu-passed-over RANKS 2 SIM ENV RUNUP_DEVICE_MPI=off ${desktop}
  EXPECT "note .device-passed-over.[^\n]*integrated" "ROCR_VISIBLE_DEVICES=1\n"
  COMMAND test_start --devices 1,1 --finding device-passed-over)
runup_add_job(NAME placement.desktop-apu-by-map RANKS 1 SIM
  ENV RUNUP_DEVICE_MPI=off ${desktop} RUNUP_DEVICE_MAP=0 COMMAND test_start --devices 0)
runup_add_job(NAME placement.desktop-apu-alone RANKS 1 SIM
  ENV RUNUP_DEVICE_MPI=off SIM_DEVICES=1 SIM_ARCH=gfx1036 SIM_INTEGRATED=1
  COMMAND test_start --devices 0)

set(mi300a SIM_ARCH=gfx942 SIM_INTEGRATED=1)
runup_add_job(NAME placement.mi300a-xnack-on RANKS 4 SIM ENV ${mi300a} HSA_XNACK=1
  EXPECT "gpus=0:1:2:3 .*xnack=on:on:on:on .*findings=\n" COMMAND test_placed needs-host-access)
runup_add_job(NAME placement.mi300a-xnack-off RANKS 1 SIM ENV ${mi300a} HSA_XNACK=0
  EXPECT "xnack=off .*findings=xnack-off\n" COMMAND test_placed needs-host-access)
runup_add_job(NAME placement.mi300a-xnack-unknown RANKS 1 SIM ENV ${mi300a} UNSET HSA_XNACK
  EXPECT "xnack=unknown .*findings=\n" COMMAND test_placed needs-host-access)
runup_add_job(NAME placement.xnack-not-needed RANKS 1 SIM
  ENV RUNUP_DEVICE_MPI=off SIM_ARCH=gfx942 HSA_XNACK=0 COMMAND test_start --devices 0)

set(partitions SIM_PCI=0000:a0:00.0 SIM_UUID=0000000000000000)
runup_add_job(NAME placement.mi300a-partitions RANKS 4 SIM ENV ${mi300a} ${partitions}
  EXPECT "gpus=0:1:2:3 .*sharers=1:1:1:1 .*findings=\n" COMMAND test_placed needs-host-access)
runup_add_job(NAME placement.mi300a-partition-each RANKS 3 SIM
  ENV ${mi300a} ${partitions} ROCR_VISIBLE_DEVICES=%r EXPECT "gpus=0:1:2 .*sharers=1:1:1 .*findings=\n"
  COMMAND test_placed needs-host-access)
