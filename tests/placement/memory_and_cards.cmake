# RUNUP_MEMORY_BIND and RUNUP_NIC_BIND. The memory policy is the real kernel's, and the cards are made up.
set(with_cards "${CMAKE_CURRENT_SOURCE_DIR}/with_cards.sh")
# The real UCX warns of the made-up cards.
set(near_card RANKS 2 SIM UNSET UCX_NET_DEVICES
  ENV ${two_domains} RUNUP_NIC_BIND=near-device UCX_LOG_LEVEL=error)
set(verbs_0 "card=mlx5_0 <UCX_NET_DEVICES=mlx5_0:1,lo[^ ]* FI_VERBS_DEVICE_NAME=mlx5_0>")
string(REPLACE _0 _1 verbs_1 "${verbs_0}")

# The ranks talk through the real UCX, which must still find TCP beside the card. MPICH 4.0 is spared
# that, since over UCX's TCP it hangs in MPI_Finalize now and then, without runup too.
if(RUNUP_TEST_MPI MATCHES "^openmpi")
  set(only_tcp ${over_ucx} UCX_TLS=self,tcp,ib)
endif()
runup_add_job(NAME placement.cards.between-nodes ${near_card} ENV ${only_tcp} NODES A:1,B:1
  EXPECT "0: [^\n]*${verbs_1}\n1: [^\n]*${verbs_0}\nfindings=\n"
  COMMAND ${pinned} 1:0 ${with_cards} mlx5_0,mlx5_1 ${bound})
if(NOT RUNUP_TEST_FULL)
  return()
endif()

# The machine may lack the second NUMA domain of the made-up node.
set(all_near RUNUP_DEVICES_PER_RANK=2 RUNUP_CPU_BIND=near-device RUNUP_MEMORY_BIND=near-device)
set(whole_binding "0: devices=0/1/0,1/1/0 cpus=0 memory=0 ${verbs_0}\n"
  "1: devices=2/1/1,3/1/1 cpus=1 memory=1? ${verbs_1}\nfindings=(memory-bind-failed)?\n")
runup_add_job(NAME placement.whole-binding ${near_card} ENV ${all_near} EXPECT ${whole_binding}
  COMMAND ${pinned} 0-1:0-1 ${with_cards} mlx5_0,mlx5_1 ${bound})
if(RUNUP_BUILD_TOOLS)
  runup_add_job(NAME placement.whole-binding-after-exec ${near_card} ENV ${all_near} EXPECT ${whole_binding}
    COMMAND ${pinned} 0-1:0-1 ${with_cards} mlx5_0,mlx5_1 $<TARGET_FILE:runup_cli> exec --keep-peers ${bound})
  runup_add_job(NAME placement.whole-binding-in-doctor ${near_card} ENV ${all_near} RUNUP_DEVICE_MPI=off
    EXPECT "\"devices\": [^]]*\"index\": 0,.*\"index\": 1,.*\"memory_domains\": \"0\","
      "\"card_variables\": \"UCX_NET_DEVICES=mlx5_1:1"
    COMMAND ${pinned} 0-1:0-1 ${with_cards} mlx5_0,mlx5_1 $<TARGET_FILE:runup_cli> doctor --json)
endif()
if(TARGET runup_hook AND NOT RUNUP_SANITIZE)
  runup_add_job(NAME placement.whole-binding-in-the-hook ${near_card} ENV ${all_near} PRELOAD runup_hook
    EXPECT ${whole_binding} COMMAND ${pinned} 0-1:0-1 ${with_cards} mlx5_0,mlx5_1 ${bound} mpi-first)
endif()

# ---- Memory ----

set(near_memory RANKS 1 SIM ENV ${two_domains} RUNUP_MEMORY_BIND=near-device)
runup_add_job(NAME placement.memory.after-mpi ${near_memory} UNSET HWLOC_THISSYSTEM
  EXPECT " memory=0 .*findings=\n" COMMAND ${pinned} 0 ${bound} mpi-first)
runup_add_job(NAME placement.memory.unknown-device ${near_memory} ENV SIM_PCI=0000:ee:00.0
  EXPECT " memory= .*findings=memory-bind-failed\n" "Try:[^\n]*lstopo" COMMAND ${bound})
file(READ "${two_domains_xml}" node)
string(REPLACE [["NUMANode" os_index="1"]] [["NUMANode" os_index="31"]] node "${node}")
string(REPLACE [[nodeset="0x2"]] [[nodeset="0x80000000"]] node "${node}")
string(REPLACE [[nodeset="0x3"]] [[nodeset="0x80000001"]] node "${node}")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/domain-31.xml" "${node}")
runup_add_job(NAME placement.memory.refused ${near_memory}
  ENV "HWLOC_XMLFILE=${CMAKE_CURRENT_BINARY_DIR}/domain-31.xml"
  EXPECT " memory= .*findings=memory-bind-failed\n" "warning .memory-bind-failed.[^0-9]+31.*set_mempolicy"
  COMMAND ${pinned} 1 ${bound})

# ---- Cards ----

function(add_card_job name cards)
  runup_add_job(NAME placement.cards.${name} ${near_card} ${ARGN}
    COMMAND ${pinned} 1:0 ${with_cards} ${cards} ${bound})
endfunction()
set(none_named "MPI_Init saw <>.*<>\n1: [^\n]*<>\nfindings=nic-bind-failed\n")

foreach(fault down hidden)
  add_card_job(one-is-${fault} mlx5_0,mlx5_1+${fault} EXPECT "${verbs_0}\n.*${verbs_0}\nfindings=\n")
endforeach()
add_card_job(all-are-hidden mlx5_0+hidden,mlx5_1+hidden EXPECT ${none_named} "/dev/infiniband")
add_card_job(none-is-there "," EXPECT ${none_named} "/sys/class")
add_card_job(two-networks mlx5_0,mlx5_1+apart EXPECT ${none_named} "Try:[^\n]*UCX_NET_DEVICES")
add_card_job(second-port mlx5_0,mlx5_1+port2 EXPECT "saw <UCX_NET_DEVICES=mlx5_1:2,")
add_card_job(one-lacks-an-address mlx5_0+bare,mlx5_1 EXPECT "saw <UCX_NET_DEVICES=mlx5_1:1," REJECT FI_VERBS)
add_card_job(ucx-without-verbs mlx5_0,mlx5_1 ENV UCX_TLS=tcp,sm,self
  EXPECT "saw <FI_VERBS_DEVICE_NAME=mlx5_1>")
add_card_job(users-choice mlx5_0,mlx5_1 ENV UCX_NET_DEVICES=lo
  EXPECT "saw <UCX_NET_DEVICES=lo>" "note .nic-bind-failed.[^\n]*UCX_NET_DEVICES=lo")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/ucx/ucx.conf" "UCX_NET_DEVICES=lo\n")
add_card_job(users-file mlx5_0,mlx5_1 ENV "UCX_CONFIG_DIR=${CMAKE_CURRENT_BINARY_DIR}/ucx"
  EXPECT ${none_named} "ucx/ucx.conf")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/ucx/etc/ucx/ucx.conf" "UCX_NET_DEVICES=lo\n")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/ucx/lib")
runup_add_job(NAME placement.cards.sites-file ${near_card} EXPECT ${none_named} "lib/../etc/ucx/ucx.conf"
  COMMAND sh -c [[LD_LIBRARY_PATH=/nowhere:$0${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$@"]]
    "${CMAKE_CURRENT_BINARY_DIR}/ucx/lib" ${with_cards} mlx5_0,mlx5_1 ${bound})
runup_add_job(NAME placement.cards.tcp-interfaces ${near_card} RANKS 1
  EXPECT "saw <UCX_NET_DEVICES=mlx5_0:1,lo,routed "
  COMMAND ${pinned} 0 "${CMAKE_CURRENT_SOURCE_DIR}/with_interfaces.sh" ${with_cards} mlx5_0 ${bound})
if(RUNUP_BUILD_TOOLS)
  runup_add_job(NAME placement.cards.reported-after-exec ${near_card} EXPECT "${verbs_0}\n.*${verbs_0}\n"
    COMMAND ${pinned} 1:0 ${with_cards} mlx5_0,mlx5_1+down $<TARGET_FILE:runup_cli> exec --keep-peers ${bound})
endif()
add_card_job(mpi-first mlx5_0,mlx5_1 ENV RUNUP_ORDER=mpi-first EXPECT ${none_named} "RUNUP_ORDER=gpu-first")
add_card_job(without-meeting mlx5_0,mlx5_1 ENV RUNUP_MEETING=off RUNUP_DEVICE_MAP=2,0
  EXPECT "${verbs_1}\n.*${verbs_0}\nfindings=\n")
runup_add_job(NAME placement.cards.adopted-mpi ${near_card} EXPECT ${none_named} "RUNUP_ORDER=gpu-first"
  COMMAND ${with_cards} mlx5_0,mlx5_1 ${bound} mpi-first)
runup_add_job(NAME placement.cards.hidden-from-one-rank ${near_card}
  RANK_ENV 0:CARDS=mlx5_0+hidden,mlx5_1 1:CARDS=mlx5_0,mlx5_1+hidden
  EXPECT "<>\n" "findings=nic-bind-failed\n" REJECT "0: [^\n]*=mlx5_0:1" "1: [^\n]*=mlx5_1:1"
  COMMAND sh -c [[exec "$0" "$CARDS" "$1"]] ${with_cards} ${bound})

add_card_job(slingshot cxi1,cxi0 EXPECT "<FI_CXI_DEVICE_NAME=cxi0>\n.*<FI_CXI_DEVICE_NAME=cxi1>\n")
add_card_job(slingshot-not-granted cxi0,cxi1 ENV SLINGSHOT_DEVICES=cxi0 EXPECT "saw <FI_CXI_DEVICE_NAME=cxi0>")
set(cray SHIM ENV SHIM_VERSION=cray)
add_card_job(cray cxi0,cxi1 ${cray}
  EXPECT "saw <MPICH_OFI_NIC_POLICY=USER MPICH_OFI_NIC_MAPPING=0:1.1:0>.*findings=\n")
add_card_job(cray-with-one-down cxi0+down,cxi1 ${cray} EXPECT ${none_named} "nic-bind-failed.[^\n]*Cray MPICH")
add_card_job(cray-with-a-policy cxi0,cxi1 ${cray} ENV MPICH_OFI_NIC_POLICY=NUMA
  EXPECT "saw <MPICH_OFI_NIC_POLICY=NUMA>")
