# Placement under a real Slurm, with Debian's builds of the MPI libraries.
if(NOT TARGET test_placed OR NOT RUNUP_TEST_MPI MATCHES "^(openmpi4|mpich)$"
    OR MPI_C_COMPILER MATCHES "_abi$")
  return()
endif()

# cluster.sh runs the rest of its command on the head node of a Slurm that it starts.
set(cluster "${CMAKE_CURRENT_SOURCE_DIR}/cluster.sh")
set(plain_cluster NO_LAUNCHER TIMEOUT 120 ENV CLUSTER_BINDS=0)
set(binding_cluster NO_LAUNCHER TIMEOUT 120 ENV CLUSTER_BINDS=1)

# What the ranks run.
set(placed ${with_sim} $<TARGET_FILE:test_placed>)
set(placed_on_two_domains ${with_sim} ${two_domains} $<TARGET_FILE:test_placed>)

set(batch "${CMAKE_CURRENT_SOURCE_DIR}/batch.sh")
set(met "planning=(meeting:)+meeting sharers=(1:)+1 ")
set(healthy ".*${met}.* network=1.2 findings=\n")
if(RUNUP_TEST_MPI STREQUAL "mpich")
  set(srun srun --mpi=pmi2)
  # Hydra copies the first node's topology address to the other, where it must not be believed.
  runup_add_job(NAME slurm.mpirun-in-sbatch ${plain_cluster}
    EXPECT "hosts=node1:node1:node2:node2 gpus=0:1:0:1 .*${met}.* network= findings=\n"
    COMMAND ${cluster} ${batch} -N2 --ntasks-per-node=2 --gpus-per-node=4 -- ${RUNUP_TEST_LAUNCHER}
      -localhost 127.0.0.1 ${placed})
else()
  set(srun srun --mpi=pmix)
  runup_add_job(NAME slurm.mpirun-in-sbatch ${plain_cluster}
    EXPECT "hosts=node1:node1:node2:node2 gpus=0:1:0:1 ${healthy}"
    COMMAND ${cluster} ${batch} -N2 --ntasks-per-node=2 --gpus-per-node=4 -- ${RUNUP_TEST_LAUNCHER}
      --bind-to none ${placed})
endif()

runup_add_job(NAME slurm.nearest ${binding_cluster} EXPECT "gpus=2:1:2:1 cpus=1:0:1:0 ${healthy}"
  COMMAND ${cluster} ${srun} -N2 --ntasks-per-node=2 --gpus-per-node=4 --cpu-bind=map_cpu:1,0
    ${placed_on_two_domains})

# srun leaves a job running whose rank has exited.
if(RUNUP_HAVE_PYTHON AND NOT RUNUP_SANITIZE AND NOT RUNUP_TEST_GPU_KOKKOS AND RUNUP_LIBRARY_TYPE STREQUAL "SHARED")
  set(cause_exits "runup: [^\n]*rank 1[^\n]* 7[^0-9].*RUNUP_TIMEOUT")
  set(cause_raises "ValueError: rank 1 alone")
  foreach(ending exits raises)
    runup_add_job(NAME slurm.python-rank-${ending} ${plain_cluster} TIMEOUT 40 ENV RUNUP_TIMEOUT=3
      "PYTHONPATH=${PROJECT_BINARY_DIR}/python" FAILS EXPECT "${cause_${ending}}" "not flushed yet"
      REJECT "rank 0 went on"
      COMMAND ${cluster} ${srun} -N2 --ntasks-per-node=1 --gpus-per-node=4 ${with_sim} "${Python3_EXECUTABLE}"
        "${PROJECT_SOURCE_DIR}/tests/python/cases.py" one-rank-${ending} runup-first)
  endforeach()
  # Under srun, Open MPI's MPI_Finalize does not wait for the other ranks.
  runup_add_job(NAME slurm.python-all-ranks-exit ${plain_cluster} ENV "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    FAILS STATUS 3 EXPECT "exit code 3" "rank 0 has written its results"
    COMMAND ${cluster} ${srun} --kill-on-bad-exit -N2 --ntasks-per-node=1 --gpus-per-node=4 ${with_sim}
      "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/tests/python/cases.py" all-ranks-exit runup-first)
endif()

# A program that is typed into `srun --pty bash` runs alone, and must not wait for the other tasks.
# Open MPI cannot start there at all. A further srun in that shell is a job like any other.
set(shell "${CMAKE_CURRENT_SOURCE_DIR}/shell.sh" -N1 -n2 --gpus=4 --cpu-bind=map_cpu:1,0 --)
if(RUNUP_TEST_MPI STREQUAL "mpich")
  runup_add_job(NAME slurm.interactive-shell ${binding_cluster} ENV RUNUP_TIMEOUT=21600
    EXPECT "gpus=2 cpus=1 .*findings=.?\n" COMMAND ${cluster} ${shell} ${placed_on_two_domains})
else()
  runup_add_job(NAME slurm.srun-in-interactive-shell ${binding_cluster} ENV RUNUP_TIMEOUT=21600
    EXPECT "gpus=2:1 cpus=1:0 .*${met}.*findings=.?\n"
    COMMAND ${cluster} ${shell} ${srun} --overlap -n2 --cpu-bind=map_cpu:1,0
      sh -c [["$@" && true]] sh ${placed_on_two_domains})
endif()
if(NOT RUNUP_TEST_FULL)
  return()
endif()

include(plan.cmake)

runup_add_job(NAME slurm.gpus-per-node ${plain_cluster} EXPECT "gpus=0:1:2:0:1:2 ${healthy}"
  COMMAND ${cluster} ${srun} -N2 --ntasks-per-node=3 --gpus-per-node=4 ${placed})
runup_add_job(NAME slurm.gpus-per-task ${plain_cluster}
  EXPECT "hosts=node1:node1:node2:node2 gpus=(0:[123]:?){2} ${healthy}"
  COMMAND ${cluster} ${srun} -N2 --ntasks-per-node=2 --gpus-per-task=1 ${placed})
runup_add_job(NAME slurm.cyclic ${plain_cluster}
  EXPECT "hosts=node1:node2:node1:node2 gpus=0:0:1:1 ${healthy}"
  COMMAND ${cluster} ${srun} -N2 --ntasks-per-node=2 -m cyclic --gpus-per-node=4 ${placed})
runup_add_job(NAME slurm.uneven ${plain_cluster}
  EXPECT "hosts=node1:node1:node1:node2 gpus=0:1:2:0 ${healthy}"
  COMMAND ${cluster} ${srun} -N2 -n4 --gpus=5 ${placed})
runup_add_job(NAME slurm.one-switch ${plain_cluster}
  EXPECT "hosts=node2:node2 gpus=0:1 .* network=1.1 findings=\n"
  COMMAND ${cluster} ${srun} -w node2 -n2 --gpus=2 ${placed})
# Each rank sees the two GPUs of its socket. The ranks alternate between the sockets, so local rank
# modulo count would put all ranks of a socket on one GPU.
runup_add_job(NAME slurm.closest ${binding_cluster}
  EXPECT "gpus=([01]:[23]:?){4} cpus=(0:1:?){4} .*${met}.* findings=core-shared\n"
  COMMAND ${cluster} salloc -N2 --ntasks-per-node=2 --gpus-per-node=4 ${srun} -O -n8
    --ntasks-per-node=4 --cpu-bind=map_cpu:0,1,0,1 --gpu-bind=closest ${placed_on_two_domains})

if(RUNUP_DEVICE STREQUAL "cuda" AND NOT RUNUP_SANITIZE)
  set(with_shim env "LD_PRELOAD=$<TARGET_FILE:runup_sim_gtl_cuda> $<TARGET_FILE:runup_shim> $<TARGET_FILE:runup_sim>")
  set(triage ${cluster} "${CMAKE_CURRENT_SOURCE_DIR}/../triage/cure.sh" $<TARGET_FILE:runup_cli> --
    ${srun} --label -N2 -n2 --gpus-per-node=1 ${with_shim})
  runup_add_job(NAME slurm.triage ${plain_cluster}
    EXPECT "status 0, cure <export MPICH_GPU_SUPPORT_ENABLED='1'>.*.usable.: true,[^}]*.verdict.: .works"
    COMMAND ${triage} SHIM_VERSION=cray SHIM_FAULT=host-copy,unless=MPICH_GPU_SUPPORT_ENABLED)
  runup_add_job(NAME slurm.triage-of-a-crash ${plain_cluster} ENV RUNUP_TIMEOUT=5
    EXPECT "status 0, cure <export RUNUP_DEVICE_MPI='off'>.*.started.: true"
    COMMAND ${triage} SHIM_FAULT=segfault,route=between-nodes,rank=1)
endif()
