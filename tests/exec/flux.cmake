# Flux's tasks meet, although no variable says how many a node has.
if(NOT RUNUP_HAVE_HWLOC)
  return()
endif()

# Each task prints its device and its count of CPUs, which needs the plan.
set(near_cores NO_LAUNCHER SIM ENV ${two_domains} RUNUP_CPU_BIND=near-device RUNUP_TIMEOUT=21600)
set(task $<TARGET_FILE:runup_cli> exec ${print_devices} OMP_NUM_THREADS)

# The second node of a job with 3 and 2 tasks, under a stand-in for Flux's shell.
runup_add_test_program(test_flux_shell flux_shell.c)
set(second_node ${near_cores} ENV FLUX_JOB_ID=f1 FLUX_JOB_SIZE=5 FLUX_JOB_NNODES=2)
set(shell ${pinned} 0-1 $<TARGET_FILE:test_flux_shell>)
runup_add_job(NAME exec.flux.asks-the-shell ${second_node}
  EXPECT "rank 3 sees 0; OMP_NUM_THREADS=1" "rank 4 sees 2; OMP_NUM_THREADS=1"
  COMMAND ${shell} [=[{"version":1,"map":[[0,1,3,1],[1,1,2,1]]}]=] 3 2 ${task})
runup_add_job(NAME exec.flux.unknown-map ${second_node} EXPECT "rank 4 sees 1; OMP_NUM_THREADS=unset"
  COMMAND ${shell} [[{"version":2}]] 3 2 ${task})
runup_add_job(NAME exec.flux.leaves-another-server-alone ${second_node} ENV SHELL_NAME=slurmstepd
  EXPECT "no question from task 0" "no question from task 1" "rank 4 sees 1;" COMMAND ${shell} none 3 2 ${task})

set(RUNUP_TEST_FLUX "" CACHE FILEPATH "The flux command of a real flux-core, for more tests")
if(RUNUP_TEST_FLUX)
  # Two brokers on this machine stand for two nodes.
  set(flux_run "${RUNUP_TEST_FLUX}" start --test-size=2 flux run --label-io -o cpu-affinity=off)
  set(unmasked_task env -u CUDA_VISIBLE_DEVICES ${task}) # Flux knows of no GPU here, and hides all
  runup_add_job(NAME exec.flux.real-one-node ${near_cores} REJECT "runup:"
    EXPECT "0: rank 0 sees 0; OMP_NUM_THREADS=1" "1: rank 0 sees 2; OMP_NUM_THREADS=1"
    COMMAND ${flux_run} -N1 -n2 ${unmasked_task})
  runup_add_job(NAME exec.flux.real-uneven-nodes ${near_cores} REJECT "runup:|unset"
    EXPECT "0: rank 0 sees 0;" "1: rank 0 sees 0;" "2: rank 0 sees 2;"
    COMMAND ${flux_run} -N2 -n3 --taskmap=cyclic ${unmasked_task})
endif()
