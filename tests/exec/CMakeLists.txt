# The command `runup exec`.
if(NOT RUNUP_BUILD_TOOLS)
  return()
endif()

runup_add_test_program(test_print_devices print_devices.c LINK runup_sim)
set(exec runup_cli exec)
set(print_devices $<TARGET_FILE:test_print_devices>)

if(NOT RUNUP_HAVE_STAGING)
  runup_add_job(NAME exec.staging-is-not-built NO_LAUNCHER SIM FAILS STATUS 125 EXPECT "staging[^\n]*built"
    COMMAND ${exec} --staging -- true)
endif()

if(NOT RUNUP_HAVE_HWLOC)
  runup_add_job(NAME exec.card-needs-hwloc NO_LAUNCHER SIM UNSET UCX_NET_DEVICES
    ENV RUNUP_NIC_BIND=near-device EXPECT "nic-bind-failed.*RUNUP_WITH_HWLOC" COMMAND ${exec} true)
endif()

if(RUNUP_DEVICE STREQUAL "host")
  runup_add_job(NAME exec.host-build-hides-nothing NO_LAUNCHER ENV CUDA_VISIBLE_DEVICES=2,3
    EXPECT "CUDA_VISIBLE_DEVICES=2,3[.]" COMMAND ${exec} -- ${print_devices} CUDA_VISIBLE_DEVICES)
  return()
endif()

runup_add_job(NAME exec.own-device-only RANKS 3 SIM ENV RANK=%r CUDA_VISIBLE_DEVICES=3,0,2
  EXPECT "rank 0 sees 3[.]" "rank 1 sees 0[.]" "rank 2 sees 2[.]" REJECT "runup:"
  COMMAND ${exec} -- ${print_devices})
runup_add_job(NAME exec.without-launcher NO_LAUNCHER SIM EXPECT "sees 0[.]" REJECT "runup:"
  COMMAND ${exec} ${print_devices})
if(RUNUP_DEVICE STREQUAL "hip")
  runup_add_job(NAME exec.stacked-masks RANKS 2 SIM
    ENV RANK=%r SIM_DEVICES=8 ROCR_VISIBLE_DEVICES=4,5,6,7 HIP_VISIBLE_DEVICES=3,1 CUDA_VISIBLE_DEVICES=0
    EXPECT "rank 0 sees 7 5; ROCR_VISIBLE_DEVICES=7,5[.]" "rank 1 sees 7 5;"
    COMMAND ${exec} --keep-peers -- ${print_devices} ROCR_VISIBLE_DEVICES)
endif()

if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME exec.keep-peers RANKS 2 SIM
  ENV RANK=%r SIM_DEVICES=6 CUDA_VISIBLE_DEVICES=5,4,3 RUNUP_DEVICE_MAP=2,0
  EXPECT "rank 0 sees 3 5 4; KOKKOS_DEVICE_ID=0; OMP_DEFAULT_DEVICE=0; RUNUP_DEVICE_MAP=unset"
    "rank 1 sees 3 5 4; KOKKOS_DEVICE_ID=1; OMP_DEFAULT_DEVICE=1"
  COMMAND ${exec} --Keep-Peers -- ${print_devices} KOKKOS_DEVICE_ID OMP_DEFAULT_DEVICE RUNUP_DEVICE_MAP)
runup_add_job(NAME exec.more-ranks-than-devices RANKS 3 SIM ENV RANK=%r SIM_DEVICES=2
  EXPECT "rank 0 sees 0 1" "rank 1 sees 0 1" "rank 2 sees 0 1"
  COMMAND ${exec} --keep-peers -- ${print_devices})
runup_add_job(NAME exec.renumbers-users-choices NO_LAUNCHER SIM
  ENV KOKKOS_VISIBLE_DEVICES=2,3 KOKKOS_DEVICE_ID=1 ACC_DEVICE_NUM=3
  EXPECT "sees 3; KOKKOS_VISIBLE_DEVICES=unset; KOKKOS_DEVICE_ID=0; ACC_DEVICE_NUM=0"
  COMMAND ${exec} -- ${print_devices} KOKKOS_VISIBLE_DEVICES KOKKOS_DEVICE_ID ACC_DEVICE_NUM)
runup_add_job(NAME exec.program-uses-runup RANKS 2 SIM SHIM ENV RUNUP_DEVICE_MAP=3,2
  EXPECT "0000:a3:00.0.*0000:a2:00.0" REJECT "runup: (error|warning)"
  COMMAND ${exec} --keep-peers -- $<TARGET_FILE:runup_cli> doctor)
runup_add_job(NAME exec.makes-no-context NO_LAUNCHER SIM ENV SIM_LOG=1
  EXPECT "first-call" REJECT "context" COMMAND ${exec} -- true)
runup_add_job(NAME exec.optional-gpu NO_LAUNCHER SIM ENV SIM_DEVICES=0 RUNUP_GPU=optional
  EXPECT "warning .no-device.*sees[.]" COMMAND ${exec} -- ${print_devices})
runup_add_job(NAME exec.sharing-refused RANKS 2 SIM FAILS ENV SIM_DEVICES=1 RUNUP_SHARING=refuse
  EXPECT "error .device-shared" REJECT "sees 0" COMMAND ${exec} -- ${print_devices})
runup_add_job(NAME exec.no-local-rank RANKS 2 SIM FAILS UNSET "OMPI_COMM_WORLD_LOCAL_*" "MPI_LOCAL*"
  EXPECT "error .bound-late.*RUNUP_LOCAL_RANK_VAR" REJECT "sees 0" COMMAND ${exec} -- ${print_devices})
runup_add_job(NAME exec.named-local-rank RANKS 2 SIM UNSET "OMPI_COMM_WORLD_LOCAL_*" "MPI_LOCAL*"
  ENV RANK=%r RUNUP_LOCAL_RANK_VAR=RANK EXPECT "rank 1 sees 1[.]" COMMAND ${exec} -- ${print_devices})
if(TARGET runup_hook)
  runup_add_job(NAME exec.then-the-hook RANKS 2 SIM ENV RUNUP_DEVICE_MPI=off RUNUP_REPORT=ranks
    EXPECT "0000:a0:00.0.*0000:a1:00.0" "rank 1: device 0, contexts 1" REJECT "runup: (error|warning)"
    COMMAND ${exec} -- sh -c [[LD_PRELOAD="$LD_PRELOAD $0" exec "$1"]]
      $<TARGET_FILE:runup_hook> $<TARGET_FILE:test_unchanged>)
endif()

# On a made-up node with two NUMA domains, each with one CPU and two GPUs.
if(RUNUP_HAVE_HWLOC)
  set(on_two_domains RANKS 2 SIM ENV RANK=%r ${two_domains})
  runup_add_job(NAME exec.nearest-device ${on_two_domains}
    EXPECT "rank 0 sees 2 3 0 1" "rank 1 sees 0 1 2 3"
    COMMAND ${pinned} 1:0 $<TARGET_FILE:runup_cli> exec --keep-peers -- ${print_devices})
  runup_add_job(NAME exec.moves-near-the-device ${on_two_domains}
    ENV RUNUP_CPU_BIND=near-device RUNUP_DEVICE_MAP=3,0 EXPECT "rank 0 on 1" "rank 1 on 0"
    COMMAND ${pinned} 0-1:0-1 $<TARGET_FILE:runup_cli> exec -- sh -c
      [[echo "rank $RANK on $(grep Cpus_allowed_list /proc/self/status | cut -f2)"]])
endif()

# Shell lines, in which $0 is runup and $1 is print_devices.
set(shell_arguments $<TARGET_FILE:runup_cli> ${print_devices})
runup_add_job(NAME exec.becomes-the-program NO_LAUNCHER SIM
  COMMAND sh -c [[exec "$0" exec -- sh -c "test \$\$ = $$"]] ${shell_arguments})
runup_add_job(NAME exec.passes-words-and-status NO_LAUNCHER SIM
  EXPECT "--help=unset. a [$]b=unset. --=unset"
  COMMAND sh -c [[STATUS=7 "$0" exec "$1" --help 'a $b' --; test $? = 7]] ${shell_arguments})
runup_add_job(NAME exec.keeps-the-cpus NO_LAUNCHER SIM ENV OMP_PROC_BIND=spread OMP_PLACES=threads
  PRELOAD libgomp.so.1
  COMMAND sh -c
    [[test "$(grep Cpus_allowed: /proc/self/status)" = "$("$0" exec grep Cpus_allowed: /proc/self/status)"]]
    ${shell_arguments})

runup_add_job(NAME exec.no-device NO_LAUNCHER SIM ENV SIM_DEVICES=0 RUNUP_REPORT=off FAILS STATUS 125
  EXPECT "error .no-device" REJECT "rank 0 sees" COMMAND ${exec} -- ${print_devices})
runup_add_job(NAME exec.bad-map NO_LAUNCHER SIM ENV RUNUP_DEVICE_MAP=9 FAILS STATUS 125
  EXPECT "error .bad-device-map" REJECT "device-map.*bad-device-map" COMMAND ${exec} -- ${print_devices})
runup_add_job(NAME exec.not-found NO_LAUNCHER SIM FAILS STATUS 127 EXPECT "runup:[^\n]*[.]/absent"
  COMMAND ${exec} -- ./absent)
runup_add_job(NAME exec.not-a-program NO_LAUNCHER SIM FAILS STATUS 126 EXPECT "runup:[^\n]*'/'"
  COMMAND ${exec} -- /)
runup_add_job(NAME exec.no-program NO_LAUNCHER SIM FAILS STATUS 2 EXPECT "runup:[^\n]*program"
  COMMAND ${exec} --keep-peers --)
runup_add_job(NAME exec.bad-option NO_LAUNCHER SIM FAILS STATUS 2 EXPECT "runup:[^\n]*--peers"
  COMMAND ${exec} --peers ${print_devices})
runup_add_job(NAME exec.help NO_LAUNCHER SIM EXPECT "\n  --keep-peers  " COMMAND ${exec} --help)

runup_add_job(NAME exec.misspelt-local-rank NO_LAUNCHER SIM ENV SEAT=3 RUNUP_LOCAL_RANK_VAR=SAET
  FAILS STATUS 125 EXPECT "error .bound-late.[^\n]*SAET" COMMAND ${exec} -- ${print_devices})
runup_add_job(NAME exec.first-rank-of-unknown-launcher NO_LAUNCHER SIM ENV PMIX_RANK=0
  FAILS STATUS 125 EXPECT "error .bound-late" COMMAND ${exec} -- ${print_devices})
runup_add_job(NAME exec.refuses-sharing-without-meeting NO_LAUNCHER SIM
  ENV FLUX_TASK_LOCAL_ID=5 RUNUP_SHARING=refuse FAILS STATUS 125 EXPECT "error .device-shared"
  COMMAND ${exec} -- ${print_devices})
runup_add_job(NAME exec.no-cores-without-meeting NO_LAUNCHER SIM
  ENV FLUX_TASK_LOCAL_ID=0 RUNUP_CPU_BIND=near-device EXPECT "cpu-bind-failed"
  COMMAND ${exec} -- ${print_devices})

include(binding.cmake)
include(flux.cmake)
