# Steps that outlast RUNUP_TIMEOUT, and an MPI that fails on host buffers.
if(RUNUP_DEVICE STREQUAL "host" OR NOT RUNUP_TEST_FULL OR NOT RUNUP_TEST_MPI MATCHES "^(openmpi|mpich)"
    OR RUNUP_TEST_GPU_KOKKOS OR RUNUP_SANITIZE)
  return()
endif()

# ---- A rank that is only slow says so, and the job goes on ----

set(slow_job NODES node1:1,node2:2 SIM SHIM ENV RUNUP_TIMEOUT=1 REJECT "runup: error")
set(calls GetDeviceCount Malloc Memcpy)
set(steps "start GPU" "check device buffers" "check device buffers")
list(TRANSFORM calls PREPEND ${RUNUP_DEVICE} OUTPUT_VARIABLE names)
if(RUNUP_DEVICE STREQUAL "level-zero")
  set(names zeInit zeMemAllocDevice zeCommandListAppendMemoryCopy)
endif()
list(GET names 0 first_call)
list(GET names 2 copy_call)
foreach(call name step IN ZIP_LISTS calls names steps)
  # One line speaks for both ranks of the node.
  runup_add_job(NAME stuck.${call} ${slow_job} ENV SIM_FAIL_ON_node2=${call}:sleep2:1
    EXPECT "warning .start-slow.[^\n]* ${name}[^A-Za-z][^\n]*\n[^\n]*rank [12] on node2[^\n]*\"${step}\".*-smi"
    REJECT "${name}.*${name}" COMMAND test_start --verdict works)
endforeach()
# The stuck rank's neighbours wait for it, and must not keep their own neighbours waiting.
set(in_a_ring SIM SHIM ENV RUNUP_TIMEOUT=2 REJECT "runup: error" EXPECT "start-slow[^\n]*${copy_call}")
runup_add_job(NAME stuck.ring-on-a-node RANKS 4 ${in_a_ring} ENV SIM_FAIL_RANK1=Memcpy:sleep4:34
  COMMAND test_start --verdict works)
runup_add_job(NAME stuck.ring-of-nodes NODES A:1,B:1,C:1,D:1 ${in_a_ring} ENV SIM_FAIL_ON_B=Memcpy:sleep4:37
  COMMAND test_start --verdict works)
runup_add_job(NAME stuck.in-a-window RANKS 2 ${in_a_ring}
  ENV RUNUP_CHECK_OPS=one-sided SIM_FAIL_RANK1=Memcpy:sleep4:69 COMMAND test_start --verdict works)
runup_add_test_program(test_stuck_measure measure.c LINK runup)
runup_add_job(NAME stuck.while-measuring RANKS 2 ${in_a_ring}
  ENV RUNUP_DEVICE_MPI=later SIM_FAIL_RANK1=Memcpy:sleep4:5 COMMAND test_stuck_measure)
runup_add_job(NAME stuck.late-for-mpi RANKS 2 SIM ENV RUNUP_TIMEOUT=0.2 RUNUP_DEVICE_MPI=off RUNUP_REPORT=off
  EXPECT "warning .start-slow.[^\n]*MPI_Init[^\n]*\n[^\n]*rank 0 on [^\n]*\"start MPI\"[^\n]*\n[^\n]*start-slow"
  COMMAND ${late} 1 2 $<TARGET_FILE:test_start> --devices 0,1)
runup_add_job(NAME stuck.most-waiting-ranks-are-silent RANKS 2 SIM UNSET "OMPI_COMM_WORLD_LOCAL_*" "MPI_LOCAL*"
  ENV RUNUP_TIMEOUT=0.2 RUNUP_DEVICE_MPI=off FLUX_TASK_LOCAL_ID=%r FLUX_TASK_RANK=777%r FLUX_JOB_SIZE=10000
  REJECT "start-slow[^\n]*MPI_Init" COMMAND ${late} 1 2 $<TARGET_FILE:test_start>)
runup_add_job(NAME stuck.in-time RANKS 2 SIM SHIM ENV RUNUP_TIMEOUT=8 SIM_FAIL_RANK1=Memcpy:sleep1:1
  REJECT "runup" COMMAND test_start --verdict works)
if(TARGET test_check_verdict)
  runup_add_job(NAME stuck.allocator RANKS 2 SIM SHIM ENV RUNUP_TIMEOUT=1
    EXPECT "warning .start-slow.[^\n]*${in_allocator}[^\n]*\n[^\n]*rank 1 on"
    COMMAND test_check_verdict allocator=slow-on-rank-1 yes)
endif()
if(RUNUP_HAVE_KOKKOS)
  # Kokkos loads its tools as it starts.
  add_library(test_slow_tool MODULE slow_tool.c)
  runup_add_job(NAME stuck.kokkos SIM ENV RUNUP_TIMEOUT=0.2 RUNUP_DEVICE_MPI=off
    KOKKOS_PROFILE_LIBRARY=$<TARGET_FILE:test_slow_tool>
    EXPECT "warning .start-slow.[^\n]*Kokkos::initialize.*\"start Kokkos\"" COMMAND test_start)
endif()

if(RUNUP_BUILD_TOOLS)
  runup_add_job(NAME stuck.doctor-ends NODES node1:1,node2:1 SIM FAILS TIMEOUT 30
    ENV RUNUP_TIMEOUT=0.5 SIM_FAIL_ON_node2=GetDeviceCount:hang
    EXPECT "error .start-slow.[^\n]*${first_call}[^\n]*\n[^\n]*on node2"
    COMMAND runup_cli doctor)
  runup_add_job(NAME stuck.exec NO_LAUNCHER SIM ENV RUNUP_TIMEOUT=0.2 SIM_FAIL=GetDeviceCount:sleep1:1
    SLURM_STEP_NUM_TASKS=10000 SLURM_PROCID=7777 SLURM_LOCALID=1
    EXPECT "start-slow.*rank 7777 on.*it ran" COMMAND runup_cli exec echo it ran)
endif()

# ---- MPI's own faults are not laid on the GPU ----

set(not_the_gpu RANKS 2 SIM SHIM FAILS REJECT device-mpi-)
set(avoid_single_copy "single_copy_mechanism|\\^cma|CMA_ENABLE")
foreach(effect segfault exit hang)
  runup_add_job(NAME stuck.host-${effect} ${not_the_gpu}
    ENV SHIM_FAULT=${effect},host=1,min=8193,route=on-node RUNUP_TIMEOUT=1
    EXPECT "error .host-mpi-broken.[^\n]*12 KiB" "host-mpi-broken[^\n]*${two_ranks}"
      "host-mpi-broken[^\n]*${host_buffers}" "${avoid_single_copy}"
    COMMAND test_start)
endforeach()
runup_add_job(NAME stuck.host-crash-at-the-largest-size ${not_the_gpu} NODES A:1,B:1
  ENV SHIM_FAULT=abort,host=1,min=2000000,route=between-nodes
  EXPECT "error .host-mpi-broken.[^\n]*2 MiB" "host-mpi-broken[^\n]*${two_ranks}" REJECT "${avoid_single_copy}"
  COMMAND test_start)

# The real thing: UCX aborts on large messages if each rank has its own user namespace, as under an
# unprivileged Apptainer.
if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  set(contained ${apart} user $<TARGET_FILE:test_start>)
  runup_add_job(NAME stuck.container ${not_the_gpu} ENV ${over_ucx} UCX_TLS=self,sm
    EXPECT "error .host-mpi-broken.*--sharens.*UCX_TLS=\\^cma" COMMAND ${contained})
  runup_add_job(NAME stuck.container.cured RANKS 2 SIM SHIM ENV ${over_ucx} UCX_TLS=^cma
    COMMAND ${contained} --verdict works)
endif()
