# RUNUP_DEVICES_PER_RANK. The summary makes runup look for idle devices.
set(two_each RANKS 2 SIM ENV ${two_domains} RUNUP_DEVICES_PER_RANK=2 RUNUP_REPORT=summary)
set(crossed "0: devices=2/1/1,3/1/1 .*1: devices=0/1/0,1/1/0 ")
set(in_order "0: devices=0/1/0,1/1/0 .*1: devices=2/1/1,3/1/1 ")

runup_add_job(NAME placement.several.nearest ${two_each} ENV RUNUP_REPORT=ranks
  EXPECT "${crossed}.*findings=\n" "rank 1 [^\n]* 0000:a0:00.0[^\n]*; also device 1, 0000:a1:00.0;"
  COMMAND ${pinned} 1:0 ${bound})
runup_add_job(NAME placement.several.after-mpi ${two_each}
  EXPECT "${crossed}.*findings=\n" COMMAND ${pinned} 1:0 ${bound} mpi-first)
if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME placement.several.without-meeting ${two_each} ENV RUNUP_MEETING=off
  EXPECT "${in_order}.*findings=\n" COMMAND ${pinned} 0-1:0-1 ${bound})
runup_add_job(NAME placement.several.near-each-other ${two_each}
  ENV SIM_PCI=0000:a0:00.0,0000:a2:00.0,0000:a1:00.0,0000:a3:00.0
  EXPECT "devices=[02]/1/0,[02]/1/0 " "devices=[13]/1/1,[13]/1/1 " COMMAND ${pinned} 0-1:0-1 ${bound})
runup_add_job(NAME placement.several.by-map ${two_each} ENV RUNUP_DEVICE_MAP=3,0,1,2
  EXPECT "0: devices=3/1/1,0/1/0 .*1: devices=1/1/0,2/1/1 .*findings=\n"
  COMMAND ${pinned} 0-1:0-1 ${bound})
runup_add_job(NAME placement.several.map-names-a-missing-one ${two_each} ENV RUNUP_DEVICE_MAP=0,9,2,3
  RUNUP_REPORT=findings EXPECT "error .bad-device-map.[^0-9]+9[^0-9]"
  COMMAND test_start --status placement --finding bad-device-map)
runup_add_job(NAME placement.several.around-a-kokkos-id ${two_each} RANK_ENV 1:KOKKOS_DEVICE_ID=0
  EXPECT "${crossed}.*findings=\n" COMMAND ${pinned} 0-1:0-1 ${bound})
runup_add_job(NAME placement.several.ranks-differ ${two_each}
  RANK_ENV 0:RUNUP_DEVICES_PER_RANK=1 1:RUNUP_DEVICES_PER_RANK=3
  EXPECT "0: devices=./1/. .*1: devices=./1/.,./1/.,./1/. .*findings=\n"
  COMMAND ${pinned} 0-1:0-1 ${bound})
runup_add_job(NAME placement.several.second-is-shared ${two_each} ENV RUNUP_DEVICE_MAP=0,1,2,1
  EXPECT "1: devices=2/1/1,1/2/0 .*findings=device-shared,device-idle\n"
    "warning .device-shared.[^0-9]+0-1[^0-9]+1[^0-9]" "note .device-idle.[^0-9]+3[^0-9]"
  COMMAND ${pinned} 0-1:0-1 ${bound})
runup_add_job(NAME placement.several.too-few ${two_each}
  RANK_ENV 0:CUDA_VISIBLE_DEVICES=0,1 1:CUDA_VISIBLE_DEVICES=2
  EXPECT "1: devices=0/1/1 .*findings=too-few-devices\n"
    "warning .too-few-devices.[^0-9]+2[^0-9]+1[^0-9].*Where: rank 1 "
  COMMAND ${pinned} 0-1:0-1 ${bound})
runup_add_job(NAME placement.several.parts-of-the-world ${two_each}
  EXPECT "devices=0/1/0,1/1/0 " "devices=2/1/1,3/1/1 " REJECT "device-shared"
  COMMAND ${pinned} 0:0 ${bound} alone)
if(RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME placement.several.own-contexts-are-not-stray ${two_each} RANKS 1 SHIM
    ENV SHIM_INIT=context-everywhere EXPECT "warning .stray-context.[^0-9]+2,3[^0-9]"
    COMMAND ${pinned} 0 ${bound})
endif()
