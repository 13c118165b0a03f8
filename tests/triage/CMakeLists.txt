# runup triage, which starts launchers itself.
if(NOT RUNUP_HAVE_MPI OR NOT RUNUP_DEVICE MATCHES "^(cuda|level-zero)$" OR RUNUP_SANITIZE
    OR RUNUP_TEST_GPU_KOKKOS OR RUNUP_TEST_MPI STREQUAL "other")
  return()
endif()

set(cure "${CMAKE_CURRENT_SOURCE_DIR}/cure.sh" $<TARGET_FILE:runup_cli>)
set(job NO_LAUNCHER SIM TIMEOUT 120)
set(line -- ${RUNUP_TEST_LAUNCHER} -n 2)
if(RUNUP_TEST_MPI MATCHES "^openmpi")
  list(APPEND line --oversubscribe --bind-to none)
else()
  list(APPEND line -localhost 127.0.0.1 -launcher fork -hosts localhost)
endif()
# What doctor reports under the cure.
set(all_works EXPECT ".usable.: true" REJECT ".verdict.: .broken")
set(cured ${all_works} REJECT ".severity.: .warning")
set(one_job EXPECT "job 1 <>" REJECT "job 2 <")

if(RUNUP_TEST_MPI_CUDA AND RUNUP_TEST_MPI STREQUAL "openmpi5")
  set(on ENV OMPI_MCA_opal_cuda_support=1)
  set(ucx PRELOAD runup_sim_nvml ENV ${over_ucx})
  runup_add_job(NAME triage.real.support-off ${job}
    EXPECT "status 0, cure <export OMPI_MCA_opal_cuda_support='1'>" ${cured} REJECT " -x " COMMAND ${cure} ${line})
  runup_add_job(NAME triage.real.ucx-transports ${job} ${on} ${ucx} ENV UCX_TLS=self,sm
    EXPECT " -x UCX_TLS\n" "cure <export UCX_TLS='self,sm,cuda_copy,cuda_ipc'>" ${all_works}
    COMMAND ${cure} ${line})
  runup_add_job(NAME triage.real.text-stays-text ${job} ${on} ${ucx} ENV "UCX_TLS=self,sm,a'b$(exit)"
    EXPECT "cure <export UCX_TLS='self,sm,a'.''b..exit.,cuda_copy,cuda_ipc'>" ${all_works}
    COMMAND ${cure} ${line})
  runup_add_job(NAME triage.real.export-list ${job} ${on} ${ucx} ENV UCX_TLS=self,sm OMPI_MCA_mca_base_env_list=TERM=dumb
    EXPECT "export OMPI_MCA_mca_base_env_list='TERM=dumb.UCX_TLS'" ${all_works} REJECT " -x "
    COMMAND ${cure} ${line})
  runup_add_job(NAME triage.real.collectives ${job} ${on} ENV "OMPI_MCA_coll=^cuda"
    EXPECT "cure <unset OMPI_MCA_coll>" ${cured} COMMAND ${cure} ${line})
  runup_add_job(NAME triage.real.one-fault-hides-another ${job} ENV "OMPI_MCA_coll=^han,cuda"
    EXPECT "cure <export OMPI_MCA_opal_cuda_support='1'\nexport OMPI_MCA_coll='.han'>" ${cured}
    COMMAND ${cure} ${line})
  runup_add_job(NAME triage.real.crash ${job} ENV RUNUP_DECOY=off
    EXPECT "${job_dies}" "cure <export OMPI_MCA_opal_cuda_support='1'>" ${all_works}
    COMMAND ${cure} ${line})
  # Only Open MPI copies through this call of the driver.
  runup_add_job(NAME triage.real.hang ${job} ${on} ENV SIM_FAIL=cuMemcpyAsync:hang RUNUP_TIMEOUT=5
    EXPECT "${job_hangs}.*device-mpi-hang" "status 0, cure <export RUNUP_DEVICE_MPI='off'>" COMMAND ${cure} ${line})
  # These two really die in MPI_Init. NODES gives the job a /dev/shm of its own.
  runup_add_job(NAME triage.real.small-dev-shm ${job} NODES A:1 ${on} ENV OMPI_MCA_btl=self,sm
    EXPECT "${job_dies}" "cure <export OMPI_MCA_btl_vader_backing_directory='/tmp'>" ${all_works}
    COMMAND sh -c [[mount -t tmpfs -o size=64k tmpfs /dev/shm && exec "$@"]] sh ${cure} ${line})
  runup_add_job(NAME triage.real.user-namespaces ${job} NODES A:1 ${on} ${ucx} ENV UCX_TLS=self,posix,cuda_copy
    EXPECT "${job_dies}" "status 0, cure <export UCX_" ${all_works}
    COMMAND ${cure} ${line} unshare --map-root-user)
  runup_add_job(NAME triage.real.the-line-overrides ${job} ${on} EXPECT "status 0, cure <>" device-mpi-broken
    COMMAND ${cure} ${line} --mca coll ^cuda)
endif()

# A launcher's labels change no verdict.
set(labels --tag-output --timestamp-output)
if(RUNUP_TEST_MPI STREQUAL "mpich")
  set(labels -l)
endif()
foreach(label IN LISTS labels)
  runup_add_job(NAME triage.labelled.healthy${label} ${job} SHIM EXPECT "status 0, cure <>" ${one_job}
    COMMAND ${cure} ${line} ${label})
  runup_add_job(NAME triage.labelled.crash${label} ${job} SHIM ENV SHIM_FAULT=segfault,route=on-node
    EXPECT "status 0, cure <export RUNUP_DEVICE_MPI='off'>" COMMAND ${cure} ${line} ${label})
endforeach()
runup_add_job(NAME triage.labelled.inside-lines ${job} SHIM EXPECT "status 0, cure <>" ${one_job}
  COMMAND ${cure} ${line} sh -c [["$@" | sed 's/^.../&0: /']] sh)
runup_add_job(NAME triage.stderr-goes-elsewhere ${job} SHIM EXPECT "status 0, cure <>" ${one_job}
  COMMAND ${cure} ${line} sh -c [[exec "$@" 2>/dev/null]] sh)

runup_add_job(NAME triage.crash ${job} SHIM ENV SHIM_FAULT=segfault,route=on-node
  EXPECT "${job_dies}.*device-mpi-crash" "runup[ \n]+stage" "status 0, cure <export RUNUP_DEVICE_MPI='off'>"
  COMMAND ${cure} ${line})
runup_add_job(NAME triage.hang ${job} SHIM ENV SHIM_FAULT=hang,route=on-node RUNUP_TIMEOUT=5
  EXPECT "${job_hangs}.*device-mpi-hang" "status 0, cure <export RUNUP_DEVICE_MPI='off'>" COMMAND ${cure} ${line})
if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME triage.healthy ${job} SHIM EXPECT "${job_works}" "status 0, cure <>" ${one_job}
  COMMAND ${cure} ${line})
runup_add_job(NAME triage.no-cure ${job}
  EXPECT_WRAPPED "device-mpi-broken.*--with-cuda.*runup stage" "status 0, cure <>"
  REJECT "runup[ \n]+stage.*runup[ \n]+stage"
  COMMAND ${cure} ${line})
runup_add_job(NAME triage.no-cure-but-required ${job} ENV RUNUP_DEVICE_MPI=require EXPECT "status 1, cure <>"
  COMMAND ${cure} ${line})
runup_add_job(NAME triage.abort ${job} SHIM ENV RUNUP_TRACE=off SHIM_FAULT=mpi-abort,route=on-node
  EXPECT "${job_dies}" "cure <export RUNUP_DEVICE_MPI='off'>" COMMAND ${cure} ${line})
runup_add_job(NAME triage.mixed-pairs.abort ${job} SHIM ENV SHIM_FAULT=mpi-abort,mixed=to-device
  EXPECT_WRAPPED "${job_dies}.*host to device.*Try:.*runup stage" "status 0, cure <export RUNUP_DEVICE_MPI='off'>"
  COMMAND ${cure} ${line})
runup_add_job(NAME triage.mixed-pairs.wrong-data ${job} SHIM ENV SHIM_FAULT=flip,mixed=to-host FI_PROVIDER=efa
  EXPECT_WRAPPED "device-mpi-mixed.*runup stage" "job 2 <FI_EFA_ENABLE_SHM_TRANSFER=0>" "status 0, cure <>"
  COMMAND ${cure} ${line})
runup_add_job(NAME triage.mpi-init.order ${job} SHIM ENV SHIM_INIT_NEEDS=RUNUP_ORDER
  EXPECT "${job_dies}" "status 0, cure <export RUNUP_ORDER='mpi-first'>" ${all_works} COMMAND ${cure} ${line})
runup_add_job(NAME triage.mpi-init.limit ${job} SHIM ENV SHIM_INIT_NEEDS=NOT_SET
  EXPECT_WRAPPED "Try:.*ulimit -n" "job 2 <" "status 1, cure <>" COMMAND ${cure} ${line} prlimit --nofile=200)
# NODES gives the job a /dev/shm of its own. The second fault shows only once MPI starts.
if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  set(moved OMPI_MCA_btl_vader_backing_directory)
  runup_add_job(NAME triage.mpi-init.container ${job} NODES A:1 SHIM ENV SHIM_INIT_NEEDS=${moved} SHIM_FAULT=abort
    EXPECT "status 0, cure <export ${moved}='/tmp'\nexport RUNUP_DEVICE_MPI='off'>"
    COMMAND sh -c [[mount -t tmpfs -o size=60m tmpfs /dev/shm && exec "$@"]] sh ${cure} ${line})
endif()
runup_add_job(NAME triage.no-device ${job} ENV SIM_DEVICES=0 EXPECT no-device "status 1, cure <>"
  REJECT "${launcher_fails}" ${one_job} COMMAND ${cure} ${line})
runup_add_job(NAME triage.bad-flag ${job} EXPECT "${launcher_fails}.*no-such-flag" "status 1, cure <>"
  COMMAND ${cure} ${line} --no-such-flag)
runup_add_job(NAME triage.no-launcher ${job} FAILS STATUS 1 EXPECT "${launcher_fails}.*srum: No such file"
  COMMAND runup_cli triage -- srum -n 2)

set(cray SHIM PRELOAD runup_sim_gtl_${gtl} ENV SHIM_VERSION=cray)
set(switched_off ${cray} ENV SHIM_FAULT=host-copy,unless=MPICH_GPU_SUPPORT_ENABLED)
runup_add_job(NAME triage.cray ${job} ${switched_off}
  EXPECT "cure <export MPICH_GPU_SUPPORT_ENABLED='1'>" ${cured} COMMAND ${cure} ${line})
# Doctor is run afterwards without -x, and so shows that the variable does not arrive by itself.
if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  runup_add_job(NAME triage.other-nodes ${job} NODES A:2
    ENV "OMPI_MCA_plm_rsh_agent=${CMAKE_CURRENT_SOURCE_DIR}/fresh_agent.sh" FI_PROVIDER=efa
    EXPECT "=0[^\n]*${job_works}" " -x FI_EFA_ENABLE_SHM_TRANSFER\n.*.usable.: false,[ \n]+.verdict.: .broken"
    COMMAND ${cure} ${line} -H A:2
      sh -c [[test -n "$FI_EFA_ENABLE_SHM_TRANSFER" || export SHIM_FAULT=flip,route=on-node && exec "$@"]] sh
      env FI_PROVIDER=efa "LD_PRELOAD=$<TARGET_FILE:runup_shim> $<TARGET_FILE:runup_sim>")
endif()
runup_add_job(NAME triage.remedy-does-not-help ${job} ${cray} ENV SHIM_FAULT=host-copy
  EXPECT "job 2 <MPICH_GPU_SUPPORT_ENABLED=1>" "=1[^\n]*${job_fails}" "status 0, cure <>" COMMAND ${cure} ${line})
# The advice for this crash speaks of Open MPI, and Hydra has no -x.
if(RUNUP_DEVICE STREQUAL "level-zero" AND RUNUP_TEST_MPI STREQUAL "mpich")
  runup_add_job(NAME triage.advice-names-another-mpi ${job} ${cray} ENV SHIM_FAULT=host-copy
    EXPECT "job 3 <RUNUP_DEVICE_MPI=off>" "status 0, cure <export RUNUP_DEVICE_MPI='off'>"
    REJECT "job [0-9] <[^\n]*OMPI_" " -x " COMMAND ${cure} ${line})
endif()
runup_add_job(NAME triage.few-jobs ${job} ${switched_off} EXPECT --jobs "cure <>" ${one_job}
  COMMAND ${cure} --jobs 2 ${line})
runup_add_job(NAME triage.efa ${job} SHIM ENV FI_PROVIDER=efa SHIM_FAULT=flip,route=on-node
  EXPECT "job 2 <FI_EFA_ENABLE_SHM_TRANSFER=0>" COMMAND ${cure} ${line})

runup_add_job(NAME triage.unclaimed ${job} SHIM ENV SHIM_CLAIM=none SIM_HOST_SIDE=closed-file
  EXPECT "status 0, cure <export RUNUP_DEVICE_MPI='require'>" ${cured} COMMAND ${cure} ${line})
# `env` stands for the launcher, since a real one may drop the report that follows a crash.
runup_add_job(NAME triage.crash-at-the-end ${job} SHIM ENV SHIM_FINALIZE=needs-context RUNUP_GPU=off
  EXPECT "${job_ends_badly}" "status 1, cure <>" COMMAND ${cure} -- env)
runup_add_job(NAME triage.host-broadcast-fails ${job} SHIM ENV SHIM_FAULT=flip,op=bcast,host=1
  EXPECT "host-mpi-broken" "status 0, cure <>" COMMAND ${cure} ${line})
runup_add_job(NAME triage.bad-setting ${job} SHIM ENV RUNUP_DEVICE_MPI=bogus EXPECT "bad-setting" "status 1, cure <>"
  COMMAND ${cure} ${line})
runup_add_job(NAME triage.crash-but-required ${job} SHIM ENV RUNUP_DEVICE_MPI=require SHIM_FAULT=abort
  EXPECT "status 1, cure <>" COMMAND ${cure} ${line})
runup_add_job(NAME triage.remedy-tries-nothing ${job} ${switched_off}
  EXPECT "job 2 <" "MPICH_GPU_SUPPORT_ENABLED=1.*${job_lacks_memory}" "status 0, cure <>" COMMAND ${cure} ${line}
    sh -c [[test -z "$MPICH_GPU_SUPPORT_ENABLED" || export SIM_FAIL=Malloc:2 && exec "$@"]] sh)

foreach(way time signal)
  runup_add_job(NAME triage.ends-its-job.${way} NO_LAUNCHER EXPECT "status (1|143)\nits rank has ended\nthe bystander was alive"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/stubborn.sh" $<TARGET_FILE:runup_cli> ${way})
endforeach()
