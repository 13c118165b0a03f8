# Placement under a real Slurm, with Debian's builds of the MPI libraries.
if(NOT TARGET test_placed OR NOT RUNUP_TEST_MPI MATCHES "^(openmpi4|mpich)$"
    OR MPI_C_COMPILER MATCHES "_abi$")
  return()
endif()

# under_slurm(name expected [BINDS] command...) runs the command on the cluster's head node, with the
# program for the ranks as its last word.
function(under_slurm name expected)
  cmake_parse_arguments(PARSE_ARGV 2 job BINDS "" "")
  set(ranks_get "")
  set(binds 0)
  if(job_BINDS)
    set(binds 1)
    set(ranks_get HWLOC_THISSYSTEM=1
      "HWLOC_XMLFILE=${two_domains_xml}")
  endif()
  set(preload "${RUNUP_TEST_SANITIZER_RUNTIME} $<TARGET_FILE:runup_sim>")
  runup_add_job(NAME slurm.${name} NO_LAUNCHER TIMEOUT 120 ENV CLUSTER_BINDS=${binds}
    EXPECT "${expected}"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cluster.sh" ${job_UNPARSED_ARGUMENTS}
            env "LD_PRELOAD=${preload}" ${ranks_get} $<TARGET_FILE:test_placed>)
endfunction()

set(batch "${CMAKE_CURRENT_SOURCE_DIR}/batch.sh")
set(met "planning=(meeting:)+meeting sharers=(1:)+1 ")
set(healthy ".*${met}.* network=1.2 findings=\n")
if(RUNUP_TEST_MPI STREQUAL "mpich")
  set(srun srun --mpi=pmi2)
  # Hydra copies the first node's topology address to the other, where it must not be believed.
  under_slurm(mpirun-in-sbatch
    "hosts=node1:node1:node2:node2 gpus=0:1:0:1 .*${met}.* network= findings=\n"
    ${batch} -N2 --ntasks-per-node=2 --gpus-per-node=4 -- ${RUNUP_TEST_LAUNCHER} -localhost 127.0.0.1)
else()
  set(srun srun --mpi=pmix)
  under_slurm(mpirun-in-sbatch "hosts=node1:node1:node2:node2 gpus=0:1:0:1 ${healthy}"
    ${batch} -N2 --ntasks-per-node=2 --gpus-per-node=4 -- ${RUNUP_TEST_LAUNCHER} --bind-to none)
endif()

under_slurm(nearest "gpus=2:1:2:1 cpus=1:0:1:0 ${healthy}" BINDS
  ${srun} -N2 --ntasks-per-node=2 --gpus-per-node=4 --cpu-bind=map_cpu:1,0)
if(NOT RUNUP_TEST_FULL)
  return()
endif()

under_slurm(gpus-per-node "gpus=0:1:2:0:1:2 ${healthy}"
  ${srun} -N2 --ntasks-per-node=3 --gpus-per-node=4)
under_slurm(gpus-per-task "hosts=node1:node1:node2:node2 gpus=(0:[123]:?){2} ${healthy}"
  ${srun} -N2 --ntasks-per-node=2 --gpus-per-task=1)
under_slurm(cyclic "hosts=node1:node2:node1:node2 gpus=0:0:1:1 ${healthy}"
  ${srun} -N2 --ntasks-per-node=2 -m cyclic --gpus-per-node=4)
under_slurm(uneven "hosts=node1:node1:node1:node2 gpus=0:1:2:0 ${healthy}"
  ${srun} -N2 -n4 --gpus=5)
under_slurm(one-switch "hosts=node2:node2 gpus=0:1 .* network=1.1 findings=\n"
  ${srun} -w node2 -n2 --gpus=2)
# Each rank sees the two GPUs of its socket, in turns that local rank modulo count would double up.
under_slurm(closest "gpus=([01]:[23]:?){4} cpus=(0:1:?){4} .*${met}.* findings=core-shared\n" BINDS
  salloc -N2 --ntasks-per-node=2 --gpus-per-node=4
  ${srun} -O -n8 --ntasks-per-node=4 --cpu-bind=map_cpu:0,1,0,1 --gpu-bind=closest)
