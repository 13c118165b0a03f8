# Healthy jobs, each run without and with runup. compare.py makes them from differential.by-hand.
# A sanitizer would take the program's own faults, and change how much stack it uses.
if(NOT RUNUP_DEVICE STREQUAL "cuda" OR NOT RUNUP_TEST_MPI MATCHES "^(openmpi4|mpich)$"
    OR NOT RUNUP_HAVE_HWLOC OR NOT TARGET runup_hook OR NOT RUNUP_BUILD_TOOLS
    OR RUNUP_TEST_GPU_KOKKOS OR RUNUP_SANITIZE OR MPI_C_COMPILER MATCHES "_abi$")
  return()
endif()

find_package(Threads REQUIRED)
set(libraries MPI::MPI_C runup_sim runup_device_headers Threads::Threads)
runup_add_test_program(test_differential_by_hand work.c LINK ${libraries})
runup_add_test_program(test_differential_linked work.c LINK runup ${libraries} DEFINE WITH_RUNUP)
add_custom_target(test_differential)
add_dependencies(test_differential
  test_differential_by_hand test_differential_linked runup_cli runup_hook runup_staging runup_shim)

runup_add_job(NAME differential.by-hand RANKS 2 SIM ENV WORK_RANK=%r
  EXPECT "rank=1 [^\n]* device=1 " COMMAND test_differential_by_hand)
set(jobs "${CMAKE_CURRENT_BINARY_DIR}/jobs/$<CONFIG>")
file(GENERATE OUTPUT "${jobs}/files.json" CONTENT "{
  \"mpi\": \"${RUNUP_TEST_MPI}\",
  \"job\": \"${jobs}/differential.by-hand.job\",
  \"by_hand\": \"$<TARGET_FILE:test_differential_by_hand>\",
  \"linked\": \"$<TARGET_FILE:test_differential_linked>\",
  \"runup\": \"$<TARGET_FILE:runup_cli>\",
  \"hook\": \"$<TARGET_FILE:runup_hook>\",
  \"staging\": \"$<TARGET_FILE:runup_staging>\",
  \"shim\": \"$<TARGET_FILE:runup_shim>\",
  \"sim\": \"$<TARGET_FILE:runup_sim>\"
}\n")

find_program(python python3 NO_CACHE)
if(NOT python)
  runup_add_skip(differential.seeds "Python is missing (python3)")
  return()
endif()

# `drawn` is what the seed was picked for. If draw.py changes, pick the seeds again.
function(add_seed name seed drawn)
  runup_add_job(NAME differential.${name} NO_LAUNCHER TIMEOUT 300 EXPECT "${drawn}" "1 unharmed"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare.py" ${seed} 1 "${PROJECT_BINARY_DIR}")
endfunction()

add_seed(pinned-under-cray-pmi 79 "way=linked mpi=plain launcher=cray-pmi .* cpus=1:0")
add_seed(all-but-one 604 "devices=3 .* parts=0:0:outside:0")
add_seed(halves 1024 "devices=4 cpus=.* parts=0:1:0:1")
add_seed(threads 108 "faults=yes small_stack=yes")
add_seed(host-rank 49 "way=linked .* off=0")
add_seed(hooked-under-own-host-names 2317 "way=hooked .* launcher=own .* cyclic=yes .* namespace=uts")
add_seed(exec-in-own-networks 5513 "way=exec .* launcher=pals .* namespace=net")
add_seed(late-rank 1257 "way=keep-peers .* launcher=srun .* cpus=.* late=")
add_seed(staged-by-local-rank 185 "way=stage choice=local-rank mpi=plain ")
add_seed(staged-with-own-mask 57 "way=stage choice=mask mpi=plain ")
add_seed(staged-in-part 118 "way=stage .* mpi=plain .* off=")
add_seed(staging-under-exec 50 "way=exec-staging choice=modulo mpi=plain ")
add_seed(staging-preloaded 244 "way=preloaded choice=world-rank mpi=plain ")
