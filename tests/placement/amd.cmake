# Integrated GPUs, partitions, XNACK, and masks that stack.

set(desktop ENV SIM_DEVICES=2 SIM_ARCH=gfx1036,gfx1100 RUNUP_SHARING=allow)
finds(desktop-apu-passed-over 2 ${desktop} EXPECT "integrated GPU" "ROCR_VISIBLE_DEVICES=1\n"
  FLAGS --devices 1,1 --finding device-passed-over)
finds(desktop-apu-by-map 1 ${desktop} RUNUP_DEVICE_MAP=0 FLAGS --devices 0)
finds(desktop-apu-alone 1 ENV SIM_DEVICES=1 SIM_ARCH=gfx1036 SIM_INTEGRATED=1 FLAGS --devices 0)

function(mi300a name ranks)
  runup_add_job(NAME placement.mi300a-${name} RANKS ${ranks} SIM ENV SIM_ARCH=gfx942 SIM_INTEGRATED=1
    ${ARGN} COMMAND test_placed needs-host-access)
endfunction()
mi300a(xnack-on 4 HSA_XNACK=1 EXPECT "gpus=0:1:2:3 .*xnack=on:on:on:on .*findings=\n")
mi300a(xnack-off 1 HSA_XNACK=0 EXPECT "xnack=off .*findings=xnack-off\n")
mi300a(xnack-unknown 1 UNSET HSA_XNACK EXPECT "xnack=unknown .*findings=\n")
finds(xnack-not-needed 1 ENV SIM_ARCH=gfx942 HSA_XNACK=0 FLAGS --devices 0)

set(partitions SIM_PCI=0000:a0:00.0 SIM_UUID=0000000000000000)
mi300a(partitions 4 ${partitions} EXPECT "gpus=0:1:2:3 .*sharers=1:1:1:1 .*findings=\n")
mi300a(partition-each 3 ${partitions} ROCR_VISIBLE_DEVICES=%r
  EXPECT "gpus=0:1:2 .*sharers=1:1:1 .*findings=\n")

finds(masks-stack 1 ENV ROCR_VISIBLE_DEVICES=2,3 CUDA_VISIBLE_DEVICES=2,3
  EXPECT "The masks stack: CUDA_VISIBLE_DEVICES counts from 0 among the 2"
  FLAGS --status device --finding no-device)
