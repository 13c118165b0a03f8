# What `runup exec` binds beyond one device, and what it says.
set(runup $<TARGET_FILE:runup_cli>)

# ---- Several devices ----

set(two_each RANKS 2 SIM ENV RANK=%r RUNUP_DEVICES_PER_RANK=2)
runup_add_job(NAME exec.several.own-only ${two_each} ENV SIM_DEVICES=6 CUDA_VISIBLE_DEVICES=5,1,4,2
  EXPECT "rank 0 sees 5 1[.]" "rank 1 sees 4 2[.]" REJECT "runup:" COMMAND ${exec} ${print_devices})
runup_add_job(NAME exec.several.keep-peers ${two_each} ENV SIM_DEVICES=5 RUNUP_DEVICE_MAP=4,1,0,3
  EXPECT "rank 0 sees 4 1 0 2 3; OMP_DEFAULT_DEVICE=0" "rank 1 sees 2 4 0 3 1; OMP_DEFAULT_DEVICE=2"
  COMMAND ${exec} --keep-peers ${print_devices} OMP_DEFAULT_DEVICE)
runup_add_job(NAME exec.several.too-few-on-a-later-rank ${two_each}
  RANK_ENV 0:CUDA_VISIBLE_DEVICES=0,1 1:CUDA_VISIBLE_DEVICES=2
  EXPECT "rank 1 sees 2[.]" "too-few-devices.*Where: rank 1 " COMMAND ${exec} ${print_devices})
runup_add_job(NAME exec.several.shared-without-meeting ${two_each} ENV SIM_DEVICES=3 RUNUP_MEETING=off
  EXPECT "rank 1 sees 2 0[.]" "device-shared" COMMAND ${exec} ${print_devices})

# Refused sharing makes the ranks wait for each other.
set(own_pairs RANKS 2 SIM ENV RANK=%r RUNUP_SHARING=refuse
  RANK_ENV 0:CUDA_VISIBLE_DEVICES=0,1 1:CUDA_VISIBLE_DEVICES=2,3)
runup_add_job(NAME exec.hidden-devices-are-told ${own_pairs}
  EXPECT "note .device-idle.*RUNUP_DEVICES_PER_RANK=2" COMMAND ${exec} ${print_devices})
runup_add_job(NAME exec.kept-devices-are-not-told ${own_pairs} REJECT "runup:"
  COMMAND ${exec} --keep-peers ${print_devices})

find_program(RUNUP_TEST_SRUN srun)
if(RUNUP_TEST_SRUN AND NOT RUNUP_SANITIZE)
  set(pairs_from_slurm "${CMAKE_CURRENT_SOURCE_DIR}/../slurm/cluster.sh" srun --mpi=none -N1
    --gpus-per-task=2)
  set(placed_by_exec ${with_sim} ${runup} exec ${print_devices})
  foreach(tasks 1 2) # Slurm's variables differ between these
    runup_add_job(NAME exec.gpus-per-task-on-${tasks} NO_LAUNCHER TIMEOUT 120 ENV RUNUP_MEETING=off
      EXPECT "sees 0[.]" "note .device-idle.*RUNUP_DEVICES_PER_RANK=2"
      COMMAND ${pairs_from_slurm} -n${tasks} ${placed_by_exec})
  endforeach()
  runup_add_job(NAME exec.gpus-per-task-all-taken NO_LAUNCHER TIMEOUT 120 ENV RUNUP_DEVICES_PER_RANK=2
    EXPECT "sees 0 1[.]" "sees 2 3[.]" REJECT "runup:" COMMAND ${pairs_from_slurm} -n2 ${placed_by_exec})
elseif(NOT RUNUP_SANITIZE)
  runup_add_skip(exec.gpus-per-task "Slurm is missing")
endif()

if(RUNUP_DEVICE STREQUAL "cuda")
  set(slices SIM ENV RANK=%r SIM_DEVICES=1 SIM_MIG=2 CUDA_VISIBLE_DEVICES=MIG-52000000,MIG-52000100)
  runup_add_job(NAME exec.one-mig-slice-each RANKS 2 ${slices} REJECT "runup:"
    EXPECT "rank 0 sees 0; [A-Z_]*=MIG-52000000[.]" "rank 1 sees 0; [A-Z_]*=MIG-52000100[.]"
    COMMAND ${exec} ${print_devices} CUDA_VISIBLE_DEVICES)
  runup_add_job(NAME exec.mig-slices-rotated RANKS 2 ${slices} REJECT "runup:"
    RANK_ENV 1:CUDA_VISIBLE_DEVICES=MIG-52000100,MIG-52000000
    EXPECT "rank 0 sees 0; [A-Z_]*=MIG-52000000[.]" "rank 1 sees 0; [A-Z_]*=MIG-52000100[.]"
    COMMAND ${exec} ${print_devices} CUDA_VISIBLE_DEVICES)
  runup_add_job(NAME exec.too-few-mig-slices RANKS 3 ${slices} ENV RUNUP_SHARING=refuse FAILS
    EXPECT "error .device-shared.[^0-9]+2[^0-9]+3[^0-9]" COMMAND ${exec} ${print_devices})
endif()

# ---- The report ----

runup_add_job(NAME exec.reports-the-ranks ${two_each} ENV RUNUP_REPORT=ranks
  EXPECT "runup: rank 0 on [^\n]*: device 0 of 4[^\n]*; also device 1,"
    "runup: rank 1 on [^\n]*: device 2 of 4[^\n]*; also device 3,"
  COMMAND ${exec} ${print_devices})

if(NOT RUNUP_HAVE_HWLOC)
  return()
endif()

# ---- OpenMP ----

set(near_cores SIM ENV ${two_domains} RUNUP_CPU_BIND=near-device)
set(print_openmp ${pinned} 0-1:0-1:0-1 ${runup} exec ${print_devices} OMP_NUM_THREADS OMP_PLACES)
runup_add_job(NAME exec.openmp.fits-the-cores RANKS 2 ${near_cores} REJECT "runup:|unset"
  EXPECT "OMP_NUM_THREADS=1; OMP_PLACES=cores" COMMAND ${print_openmp})
runup_add_job(NAME exec.openmp.counts-all-the-cores RANKS 1 ${near_cores} ENV RUNUP_DEVICES_PER_RANK=4
  EXPECT "OMP_NUM_THREADS=2; OMP_PLACES=cores" COMMAND ${print_openmp})
runup_add_job(NAME exec.openmp.users-count RANKS 2 ${near_cores} ENV OMP_NUM_THREADS=3 REJECT "THREADS=1"
  EXPECT "OMP_NUM_THREADS=3; OMP_PLACES=cores" COMMAND ${print_openmp})
# With Kokkos, the command has an OpenMP runtime of its own, whose places are not the program's.
runup_add_job(NAME exec.openmp.users-places RANKS 2 ${near_cores} ENV OMP_PLACES=threads
  EXPECT "OMP_NUM_THREADS=1; OMP_PLACES=threads" REJECT "runup:"
  COMMAND sh -c [[LD_PRELOAD=$1 exec "$0" exec "$2" OMP_NUM_THREADS OMP_PLACES]] ${runup}
    "${RUNUP_TEST_SANITIZER_RUNTIME} $<TARGET_FILE:runup_sim> libgomp.so.1" ${print_devices})
runup_add_job(NAME exec.openmp.unbound-threads RANKS 2 ${near_cores} ENV OMP_PROC_BIND=FALSE
  EXPECT "OMP_NUM_THREADS=1; OMP_PLACES=unset" COMMAND ${print_openmp})
runup_add_job(NAME exec.openmp.left-alone-without-cores RANKS 3 ${near_cores}
  EXPECT "cpu-bind-failed" REJECT "OMP_NUM_THREADS=[0-9]|=cores" COMMAND ${print_openmp})
runup_add_job(NAME exec.openmp.left-alone-by-default RANKS 2 SIM
  EXPECT "OMP_NUM_THREADS=unset; OMP_PLACES=unset" COMMAND ${print_openmp})
if(TARGET test_placed AND NOT RUNUP_SANITIZE)
  runup_add_job(NAME exec.openmp.program-uses-runup RANKS 2 ${near_cores} PRELOAD libgomp.so.1
    EXPECT "cpus=0:1 .*findings=\n" COMMAND ${runup} exec --keep-peers $<TARGET_FILE:test_placed>)
endif()

# ---- Memory and cards ----

runup_add_job(NAME exec.memory-policy-reaches-the-program NO_LAUNCHER SIM
  ENV ${two_domains} RUNUP_MEMORY_BIND=near-device EXPECT " prefer[ (many)]*:0[ \n]"
  COMMAND ${exec} head -1 /proc/self/numa_maps)
if(RUNUP_HAVE_MPI)
  # The program's MPI is unknown, but only a launcher that has no MPI of its own can start Cray's.
  set(near_card SIM UNSET UCX_NET_DEVICES ENV ${two_domains} RUNUP_NIC_BIND=near-device)
  set(on_slingshot "${CMAKE_CURRENT_SOURCE_DIR}/../placement/with_cards.sh" cxi0,cxi1 ${runup} exec
    ${print_devices} FI_CXI_DEVICE_NAME MPICH_OFI_NIC_MAPPING)
  runup_add_job(NAME exec.card-under-mpiexec RANKS 2 ${near_card} ENV RANK=%r
    EXPECT "rank 0 sees 2; FI_CXI_DEVICE_NAME=cxi1; MPICH_OFI_NIC_MAPPING=unset"
    COMMAND ${pinned} 1:0 ${on_slingshot})
  runup_add_job(NAME exec.card-under-pals RANKS 2 ${near_card} ENV RANK=%r
    PALS_LOCAL_RANKID=%r PALS_LOCAL_SIZE=2 PALS_APID=7 UNSET "OMPI_COMM_WORLD_LOCAL_*" "MPI_LOCAL*"
    EXPECT "rank 0 sees 2; FI_CXI_DEVICE_NAME=unset; MPICH_OFI_NIC_MAPPING=0:1;1:0"
    COMMAND ${pinned} 1:0 ${on_slingshot})
endif()
