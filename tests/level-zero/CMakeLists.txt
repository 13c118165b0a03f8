# What is particular to Intel GPUs. The simulated driver runs beneath the real loader.
if(NOT RUNUP_DEVICE STREQUAL "level-zero" OR NOT TARGET test_placed OR NOT RUNUP_BUILD_TOOLS)
  return()
endif()

set(print_devices $<TARGET_FILE:test_print_devices>)
set(runup $<TARGET_FILE:runup_cli>)
set(composite ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE)

# Like Aurora: two sockets with three cards of two tiles each, and six ranks on each socket. There,
# local rank r gets tile r mod 2 of card r / 2.
set(six_cards "${CMAKE_CURRENT_SOURCE_DIR}/six-cards.xml")
set(aurora RANKS 12 SIM TIMEOUT 120 ENV SIM_DEVICES=12 SIM_TILES=2 "HWLOC_XMLFILE=${six_cards}" HWLOC_THISSYSTEM=1 RANK=%r)
set(by_socket ${pinned} 0:0:0:0:0:0:1:1:1:1:1:1)
foreach(hierarchy COMPOSITE FLAT COMBINED)
  string(TOLOWER ${hierarchy} name)
  runup_add_job(NAME level-zero.aurora.${name} ${aurora} ENV ZE_FLAT_DEVICE_HIERARCHY=${hierarchy}
    EXPECT "gpus=0:1:2:3:4:5:6:7:8:9:10:11 .*sharers=(1:?){12} .*findings=core-shared\n"
    COMMAND ${by_socket} $<TARGET_FILE:test_placed>)
  set(masks "")
  foreach(rank RANGE 11)
    set(mask ${rank})
    if(hierarchy STREQUAL "COMPOSITE")
      math(EXPR card "${rank} / 2")
      math(EXPR tile "${rank} % 2")
      set(mask ${card}.${tile})
    endif()
    list(APPEND masks "rank ${rank} sees ${rank}. ZE_AFFINITY_MASK=${mask}[.]")
  endforeach()
  runup_add_job(NAME level-zero.aurora.${name}.exec ${aurora} ENV ZE_FLAT_DEVICE_HIERARCHY=${hierarchy}
    EXPECT ${masks} COMMAND ${by_socket} ${runup} exec ${print_devices} ZE_AFFINITY_MASK)
endforeach()
runup_add_job(NAME level-zero.aurora.ranks-alternate ${aurora} RANKS 4 ENV ZE_FLAT_DEVICE_HIERARCHY=FLAT
  EXPECT "gpus=[0-5]:([6-9]|1[01]):[0-5]:([6-9]|1[01]) .*sharers=1:1:1:1 " COMMAND ${pinned} 0:1:0:1 $<TARGET_FILE:test_placed>)
runup_add_job(NAME level-zero.plan NO_LAUNCHER
  EXPECT "rank 0 [^\n]*device 0 [^\n]*a0:00.0.*rank 1 [^\n]*device 1 [^\n]*a0:00.0.*rank 11 [^\n]*device 11 [^\n]*a5:00.0"
  REJECT "00:02.0|SHARED" COMMAND runup_cli plan --topology ${six_cards} --cpus 0:0:0:0:0:0:1:1:1:1:1:1)

set(two_cards RANKS 2 SIM ENV SIM_TILES=2 RANK=%r)
runup_add_job(NAME level-zero.a-card-for-each ${two_cards} ENV ${composite} EXPECT "gpus=0:2 .*findings=\n"
  COMMAND test_placed)
runup_add_job(NAME level-zero.masked-by-the-site ${two_cards} ENV ${composite} ZE_AFFINITY_MASK=1.%r
  EXPECT "gpus=2:3 .*sharers=1:1 .*findings=\n" COMMAND test_placed)
runup_add_job(NAME level-zero.one-tile-for-two ${two_cards} ENV ${composite} ZE_AFFINITY_MASK=1.1
  EXPECT "gpus=3:3 .*findings=device-shared" COMMAND test_placed)
runup_add_job(NAME level-zero.selected-by-the-site ${two_cards} ENV ${composite}
  RANK_ENV 0:ONEAPI_DEVICE_SELECTOR=level_zero:1.1 1:ONEAPI_DEVICE_SELECTOR=level_zero:0.1
  EXPECT "gpus=3:1 .*findings=\n" COMMAND test_placed)
runup_add_job(NAME level-zero.graphics-and-npu RANKS 2 SIM ENV SIM_DEVICES=3 SIM_INTEGRATED=1,0 SIM_NPU=1
  EXPECT "gpus=1:2 " COMMAND test_placed)
runup_add_job(NAME level-zero.mask-that-hides-graphics ${two_cards} ENV ${composite} SIM_INTEGRATED=1,0
  EXPECT "device-passed-over.*ZE_AFFINITY_MASK=1.0,1.1\n.*gpus=2:3 " COMMAND test_placed)
runup_add_job(NAME level-zero.exec.within-a-mask ${two_cards}
  ENV ${composite} SIM_DEVICES=8 "ZE_AFFINITY_MASK=3, 1.1"
  EXPECT "rank 0 sees 3. ZE_AFFINITY_MASK=1.1[.]" "rank 1 sees 6. ZE_AFFINITY_MASK=3.0[.]"
  COMMAND runup_cli exec ${print_devices} ZE_AFFINITY_MASK)
runup_add_job(NAME level-zero.exec.mask-of-both-forms ${two_cards} ENV ZE_AFFINITY_MASK=0.1,2,3
  EXPECT "rank 0 sees 2. ZE_AFFINITY_MASK=2[.]" "rank 1 sees 3. ZE_AFFINITY_MASK=3[.]"
  COMMAND runup_cli exec ${print_devices} ZE_AFFINITY_MASK)
runup_add_job(NAME level-zero.exec.discarded-card ${two_cards} ENV ${composite} ONEAPI_DEVICE_SELECTOR=!level_zero:0
  EXPECT "rank 0 sees 2. ONEAPI_DEVICE_SELECTOR=unset" "rank 1 sees 3. "
  COMMAND runup_cli exec ${print_devices} ONEAPI_DEVICE_SELECTOR)
runup_add_job(NAME level-zero.exec.whole-cards ${two_cards} ENV ${composite} RUNUP_DEVICES_PER_RANK=2
  EXPECT "rank 1 sees 2 3. ZE_AFFINITY_MASK=1.0,1.1[.]" COMMAND runup_cli exec ${print_devices} ZE_AFFINITY_MASK)
foreach(hierarchy FLAT COMPOSITE)
  runup_add_job(NAME level-zero.exec.two-families.${hierarchy} ${two_cards}
    ENV SIM_NEWER_CARD=1 RUNUP_DEVICE_MAP=1,2
    ZE_FLAT_DEVICE_HIERARCHY=${hierarchy} EXPECT "rank 0 sees 3[.]" "rank 1 sees 0[.]"
    COMMAND runup_cli exec ${print_devices})
endforeach()
runup_add_job(NAME level-zero.exec.keep-peers ${two_cards} ENV ${composite} RANKS 4
  EXPECT "rank 3 sees 0 1 2 3. ZE_AFFINITY_MASK=unset. ONEAPI_DEVICE_SELECTOR=level_zero:1.1[.]"
  COMMAND runup_cli exec --keep-peers ${print_devices} ZE_AFFINITY_MASK ONEAPI_DEVICE_SELECTOR)
runup_add_job(NAME level-zero.doctor ${two_cards} ENV ${composite} SHIM
  EXPECT ".gpu_runtime.: .Level Zero 1.3, driver 27642" ".path.: .1.0.,[^}]*.offload_index.: 1" libze_intel_gpu
  COMMAND runup_cli doctor --json)
if(TARGET test_unchanged) # its default queue is on the first tile, whichever the hook has chosen
  runup_add_job(NAME level-zero.late-mask RANKS 2 SIM SHIM PRELOAD runup_hook ENV LATE_MASK=%r
    EXPECT "warning .mask-ignored.[^\n]*ZE_AFFINITY_MASK=.1.[^\n]*device 0" COMMAND test_unchanged)
endif()

set(no_device FAILS STATUS 1 EXPECT "error .no-device." COMMAND runup_cli doctor)
runup_add_job(NAME level-zero.no-driver EXPECT libze_intel_gpu.so.1 REJECT "${ask_the_scheduler}" ${no_device})
runup_add_job(NAME level-zero.no-device SIM ENV SIM_DEVICES=0 EXPECT "visible.*/dev/dri/renderD"
  REJECT libze_intel_gpu.so.1 ${no_device})
runup_add_job(NAME level-zero.only-an-npu SIM ENV SIM_DEVICES=0 SIM_NPU=1 EXPECT zeDeviceGet ${no_device})
runup_add_job(NAME level-zero.mask-of-the-other-hierarchy SIM ENV SIM_TILES=2 ZE_AFFINITY_MASK=0.1
  EXPECT "ZE_AFFINITY_MASK=.0.1.*ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE" ${no_device})
runup_add_job(NAME level-zero.hierarchy-in-lower-case SIM ENV SIM_TILES=2 ZE_FLAT_DEVICE_HIERARCHY=composite
  ZE_AFFINITY_MASK=0.1 EXPECT "COMPOSITE.*capitals" ${no_device})
runup_add_job(NAME level-zero.mask-without-a-number SIM ENV ZE_AFFINITY_MASK=0,,1
  EXPECT "no-device.*ZE_AFFINITY_MASK=.0,,1.*Where:" REJECT "/dev/dri" ${no_device})
runup_add_job(NAME level-zero.mask-without-a-number.optional SIM ENV ZE_AFFINITY_MASK=all RUNUP_GPU=optional
  EXPECT "warning .no-device.[^\n]*ZE_AFFINITY_MASK=.all" COMMAND runup_cli exec true)
runup_add_job(NAME level-zero.empty-mask-is-not-blamed SIM ENV SIM_DEVICES=0 ZE_AFFINITY_MASK=
  EXPECT visible REJECT ZE_AFFINITY_MASK ${no_device})
runup_add_job(NAME level-zero.mask-past-the-last SIM ENV SIM_TILES=2 ${composite} ZE_AFFINITY_MASK=2.0
  EXPECT "Try:.*ZE_AFFINITY_MASK=.2.0" REJECT ZE_FLAT_DEVICE_HIERARCHY "ZE_AFFINITY_MASK[^=]" ${no_device})

# There is no decoy, so only a claim makes a trial safe.
set(pair RANKS 2 SIM SHIM)
foreach(mpi mpich intel)
  runup_add_job(NAME level-zero.${mpi}.claims ${pair} ENV SHIM_VERSION=${mpi} COMMAND test_start --claim yes --verdict works)
endforeach()
set(unclaimed ${pair} ENV SHIM_CLAIM=no SHIM_FAULT=segfault
  COMMAND test_start --claim no --verdict broken --finding device-mpi-broken)
runup_add_job(NAME level-zero.mpich.lacks-support ${unclaimed} ENV SHIM_VERSION=mpich EXPECT "--with-ze")
runup_add_job(NAME level-zero.intel.offload-off ${unclaimed} ENV SHIM_VERSION=intel
  EXPECT "Try:[^\n]*I_MPI_OFFLOAD=1" REJECT I_MPI_OFFLOAD_MODE)
runup_add_job(NAME level-zero.triage NO_LAUNCHER SIM SHIM TIMEOUT 120
  ENV SHIM_VERSION=intel SHIM_FAULT=segfault,unless=I_MPI_OFFLOAD
  EXPECT "cure <export I_MPI_OFFLOAD='1'>.*.usable.: true,[^}]*.verdict.: .works"
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/../triage/cure.sh" ${runup} -- env)

set(shared ${pair} ENV SHIM_VERSION=mpich SIM_SHARED_FAULTS=1 ${one_sided_over_tcp})
runup_add_job(NAME level-zero.shared-memory-faults ${shared} ENV SHIM_FAULT=touch,kind=managed TIMEOUT 180
  EXPECT "managed +works" REJECT crash COMMAND runup_cli doctor --deep)
runup_add_job(NAME level-zero.crash-beside-the-drivers-handler ${shared} ENV SHIM_FAULT=host-copy FAILS
  EXPECT device-mpi-crash COMMAND test_start)

runup_add_test_program(test_fake_kokkos fake_kokkos.c LINK runup_sim)
runup_embed_without_kokkos(test_fake_kokkos)
get_target_property(sources test_fake_kokkos SOURCES)
list(FILTER sources EXCLUDE REGEX "/no_kokkos[.]c$")
set_target_properties(test_fake_kokkos PROPERTIES SOURCES "${sources}")
set(kokkos RANKS 4 SIM ENV SIM_TILES=2)
runup_add_job(NAME level-zero.kokkos.other-order ${kokkos} ENV KOKKOS_REVERSES=1
  EXPECT "rank 0: tile 0, Kokkos 3 of 4, offload_index 3" "rank 3: tile 3, Kokkos 0 " REJECT runup:
  COMMAND test_fake_kokkos)
runup_add_job(NAME level-zero.kokkos.gets-tiles ${kokkos} ENV ${composite} ONEAPI_DEVICE_SELECTOR=level_zero:gpu
  EXPECT "rank 3: tile 3, Kokkos 3 of 4" REJECT runup: COMMAND test_fake_kokkos)
runup_add_job(NAME level-zero.kokkos.gets-cards ${kokkos} ENV ${composite} RANKS 2
  EXPECT "rank 1: tile 2, Kokkos 1 of 2" REJECT runup: COMMAND test_fake_kokkos)
runup_add_job(NAME level-zero.kokkos.users-number ${kokkos} RANKS 1 ENV ${composite} KOKKOS_DEVICE_ID=1
  EXPECT "rank 0: tile 2, Kokkos 1 of 2" REJECT runup: COMMAND test_fake_kokkos)
runup_add_job(NAME level-zero.kokkos.users-list ${kokkos} RANKS 2 ENV ${composite} KOKKOS_VISIBLE_DEVICES=1
  EXPECT "rank 1: tile 3, Kokkos 1 of 2" "warning .offload-mismatch.[^\n]*Kokkos[^\n]*${whole_card}"
  COMMAND test_fake_kokkos)
runup_add_job(NAME level-zero.kokkos.started-first ${kokkos} RANKS 1 ENV KOKKOS_REVERSES=1 KOKKOS_RUNS_ON=1
  EXPECT "rank 0: tile 2, Kokkos 1 of 4" REJECT runup: COMMAND test_fake_kokkos)
runup_add_job(NAME level-zero.kokkos.sees-no-gpu ${kokkos} ENV ONEAPI_DEVICE_SELECTOR=opencl:cpu
  EXPECT "warning .offload-mismatch.[^\n]*Kokkos" "offload_index -1" REJECT "${whole_card}" COMMAND test_fake_kokkos)
