# Arguments of runup_add_job that several topics use.

# For RANKS: two where the build has MPI, and otherwise one.
set(up_to_two 1)
if(RUNUP_HAVE_MPI)
  set(up_to_two 2)
endif()

# How the names of the calls start by which test programs use the GPU: see gpu_memory.h.
string(REPLACE level-zero sim gpu_prefix ${RUNUP_DEVICE})

# How the name of Cray MPICH's GPU transport library ends.
if(RUNUP_DEVICE STREQUAL "cuda")
  set(gtl cuda)
elseif(RUNUP_DEVICE STREQUAL "hip")
  set(gtl hsa)
else()
  set(gtl ze)
endif()

# For ENV: makes Open MPI send through UCX.
set(over_ucx OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any)

# For ENV: Debian's Open MPI 4 leaves out the one-sided component that works over TCP.
set(one_sided_over_tcp "")
if(RUNUP_TEST_MPI STREQUAL "openmpi4")
  set(one_sided_over_tcp OMPI_MCA_osc=sm,pt2pt)
endif()

# For ENV: a made-up node of two NUMA domains, with one CPU, two GPUs and one network card each.
set(two_domains_xml "${CMAKE_CURRENT_LIST_DIR}/two-domains.xml")
set(two_domains "HWLOC_XMLFILE=${two_domains_xml}" HWLOC_THISSYSTEM=1)

# For COMMAND: scripts that go before a program. Each has its usage at its top.
set(pinned "${CMAKE_CURRENT_LIST_DIR}/pinned.sh")
set(apart "${CMAKE_CURRENT_LIST_DIR}/apart.sh")
set(late "${CMAKE_CURRENT_LIST_DIR}/late.sh")
set(show_svg "${CMAKE_CURRENT_LIST_DIR}/show_svg.sh")

# For COMMAND: what SIM does, for the ranks of a launcher that the command itself starts.
set(with_sim env "LD_PRELOAD=${RUNUP_TEST_SANITIZER_RUNTIME} $<TARGET_FILE:runup_sim> $<TARGET_FILE:test_idle>")
if(RUNUP_DEVICE STREQUAL "level-zero")
  list(APPEND with_sim "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:runup_sim>")
endif()
