# Starting and adopting whichever Kokkos the build was given.

runup_add_test_program(test_kokkos kokkos.cpp LINK runup)
runup_link_kokkos(test_kokkos)
runup_add_job(NAME startup.kokkos.start RANKS ${up_to_two} SIM
  COMMAND test_kokkos start --kokkos-disable-warnings last)
runup_add_job(NAME startup.kokkos.adopt SIM COMMAND test_kokkos adopt --kokkos-device-id=2)
runup_add_job(NAME startup.kokkos.framework RANKS ${up_to_two} SIM ENV RUNUP_DEVICE_MAP=3,1
  COMMAND test_kokkos framework)
runup_add_job(NAME startup.kokkos.map-beats-variable RANKS ${up_to_two} SIM
  ENV RUNUP_DEVICE_MAP=3,1 KOKKOS_DEVICE_ID=0 COMMAND test_kokkos start last)

# Kokkos 3.4 throws where later ones abort, and has another name for the flag.
set(bad_flag --kokkos-num-threads=abc)
if(Kokkos_VERSION VERSION_LESS 3.7)
  set(bad_flag --kokkos-threads=abc)
endif()
runup_add_job(NAME startup.kokkos.bad-flag SIM FAILS EXPECT "error .kokkos-failed.*Try:[^\n]* ${bad_flag}"
  REJECT start-crash COMMAND test_start ${bad_flag})

# With a host Kokkos this is not built, but it gives clang-tidy flags that are not nvcc's.
if(RUNUP_HAVE_MPI)
  runup_add_test_program(test_views views.cpp
    LINK runup runup_sim MPI::MPI_C runup_device_headers $<TARGET_NAME_IF_EXISTS:runup_dep::${RUNUP_DEVICE}>)
  runup_link_kokkos(test_views)
  set_property(TARGET test_views PROPERTY EXCLUDE_FROM_ALL $<NOT:${RUNUP_TEST_GPU_KOKKOS}>)
endif()

if(NOT RUNUP_TEST_GPU_KOKKOS)
  return()
endif()

runup_add_job(NAME startup.kokkos.visible-devices RANKS 2 SIM SHIM ENV KOKKOS_VISIBLE_DEVICES=3,1
  COMMAND test_start --devices 3,1)
runup_add_job(NAME startup.kokkos.id-within-visible-devices SIM SHIM
  ENV KOKKOS_VISIBLE_DEVICES=3,1 COMMAND test_start --devices 1 --kokkos-device-id=1)
runup_add_job(NAME startup.kokkos.adopted-beats-map SIM ENV RUNUP_DEVICE_MAP=1
  EXPECT "warning .map-ignored.[^0-9]+1[^0-9]+2[^0-9]" COMMAND test_kokkos adopt --kokkos-device-id=2)
runup_add_job(NAME startup.kokkos.needs-a-gpu RANKS 2 SIM ENV RUNUP_GPU=off
  COMMAND test_start --status kokkos --finding kokkos-failed)
# job.sh sets KOKKOS_DISABLE_WARNINGS, which advice about Kokkos's settings would list.
runup_add_job(NAME startup.kokkos.out-of-memory SIM ENV SIM_MEMORY_MIB=0 FAILS
  EXPECT "error .kokkos-failed.[^\n]*memory" "Try:[^\n]*processes" REJECT KOKKOS_DISABLE_WARNINGS start-crash
  COMMAND test_start)

# The stand-in was built for sm_80 or gfx90a.
if(RUNUP_TEST_STAND_IN_KOKKOS AND RUNUP_DEVICE STREQUAL "cuda")
  runup_add_job(NAME startup.kokkos.older-gpu RANKS 2 SIM ENV RUNUP_DEVICE_MPI=off SIM_ARCH=8.0,7.0
    FAILS EXPECT "warning .wrong-architecture.[^\n]*sm_70[^\n]*Kokkos[^\n]*sm_80" "stand-in Kokkos:"
    COMMAND test_start)
  runup_add_job(NAME startup.kokkos.newer-gpu SIM ENV RUNUP_DEVICE_MPI=off SIM_ARCH=9.0
    COMMAND test_start --devices 0)
  runup_add_job(NAME startup.kokkos.older-gpu-under-a-framework SIM ENV SIM_ARCH=7.0 RUNUP_DEVICE_MAP=3,1
    FAILS EXPECT "warning .wrong-architecture..*stand-in Kokkos:" COMMAND test_kokkos framework)
elseif(RUNUP_TEST_STAND_IN_KOKKOS)
  runup_add_job(NAME startup.kokkos.other-gpu SIM ENV RUNUP_DEVICE_MPI=off SIM_ARCH=gfx942
    EXPECT "warning .wrong-architecture.[^\n]*gfx942[^\n]*gfx90a"
    COMMAND test_start --devices 0 --finding wrong-architecture)
endif()

if(RUNUP_HAVE_MPI)
  runup_add_job(NAME startup.kokkos.views.plain-mpi RANKS 4 SIM COMMAND test_views host)
  set(gpu_aware SHIM)
  if(RUNUP_DEVICE STREQUAL "cuda" AND RUNUP_TEST_MPI_CUDA)
    set(gpu_aware ENV OMPI_MCA_opal_cuda_support=1)
  endif()
  runup_add_job(NAME startup.kokkos.views.gpu-aware-mpi RANKS 4 SIM ${gpu_aware}
    COMMAND test_views device)
  runup_add_job(NAME startup.kokkos.views.only-managed-memory-works RANKS 3 SIM SHIM
    ENV SHIM_FAULT=host-copy,kind=plain+pool SHIM_CLAIM=none RUNUP_DECOY=off COMMAND test_views managed)
  if(RUNUP_TEST_KOKKOS_POOL)
    runup_add_job(NAME startup.kokkos.views.untried-pool RANKS 3 SIM SHIM
      ENV SHIM_FAULT=flip,kind=pool COMMAND test_views managed)
  endif()
endif()

if(RUNUP_BUILD_TOOLS)
  # These have no simulated GPU, and on a machine with a real one the mask hides it.
  runup_add_job(NAME startup.kokkos.login-node.version NO_LAUNCHER EXPECT "Kokkos: yes"
    COMMAND runup_cli --version)
  runup_add_job(NAME startup.kokkos.login-node.plan NO_LAUNCHER EXPECT "2 ranks on 2 of 4 GPUs"
    COMMAND runup_cli plan --ranks 2
      --topology "${two_domains_xml}")
  runup_add_job(NAME startup.kokkos.login-node.doctor RANKS ${up_to_two} ENV CUDA_VISIBLE_DEVICES=-1
    FAILS EXPECT "error \\[no-device\\]" COMMAND runup_cli doctor)
  runup_add_job(NAME startup.kokkos.doctor-checks-its-memory RANKS 2 SIM SHIM
    EXPECT "Kokkos[^\n]*on-node[^\n]*works" COMMAND runup_cli doctor --verbose)
endif()
