# What runup doctor shows, and what it keeps for a ticket.
if(NOT RUNUP_HAVE_MPI OR RUNUP_DEVICE STREQUAL "host" OR RUNUP_TEST_GPU_KOKKOS)
  return()
endif()

runup_add_test_program(test_count_writes count_writes.c)

set(pair RANKS 2 SIM SHIM)
set(doctor $<TARGET_FILE:runup_cli> doctor)

if(NOT RUNUP_SANITIZE AND NOT RUNUP_TEST_MPI STREQUAL "other")
  runup_add_job(NAME doctor.ends-early.json RANKS 1 SIM SHIM FAILS STDOUT_TO_FILE ENV SHIM_FAULT=segfault
    EXPECT "[{]\n  .ended_in.: [^\n]*${device_buffers}, self, 8 B.,\n  .schema.: 1,.*.rank.: 0,.*\n[}]\n"
    COMMAND ${doctor} --json)
endif()
if(NOT RUNUP_SANITIZE AND RUNUP_TEST_MPI STREQUAL "openmpi4")
  foreach(fault segfault mpi-abort hang)
    runup_add_job(NAME doctor.ends-early.${fault} ${pair} FAILS STDOUT_TO_FILE
      ENV SHIM_FAULT=${fault},route=on-node,rank=1 RUNUP_TIMEOUT=5
      OMPI_MCA_opal_stacktrace_output=none # a backtrace would name runup_check
      EXPECT "${unfit}[^\n]*\n[^\n]*${device_buffers}, on-node" "2 ranks on 1 node"
      "rank 1 +CPUs" REJECT "runup_check" COMMAND ${doctor})
  endforeach()
  runup_add_job(NAME doctor.ends-early.in-mpi-init ${pair} FAILS STDOUT_TO_FILE ENV SHIM_INIT_NEEDS=NOT_SET
    EXPECT "${unfit}[^\n]*Open MPI 4[^\n]*\n[^\n]*start MPI.\n  Try: [^\n]*ulimit -n" REJECT "ulimit -v"
    COMMAND prlimit --nofile=200 ${doctor})
endif()

# MPICH turns off the buffering of stdout, and a launcher labels each piece that it reads.
runup_add_job(NAME doctor.json-in-whole-lines RANKS 1 SIM SHIM EXPECT "^[0-9]{3} writes, 0 of part of a line"
  COMMAND test_count_writes ${doctor} --json)

set(screen "${CMAKE_CURRENT_SOURCE_DIR}/screen.sh")
if(RUNUP_TEST_MPI_CUDA AND RUNUP_TEST_MPI STREQUAL "openmpi5" AND NOT RUNUP_SANITIZE)
  runup_add_job(NAME doctor.one-screen.real-open-mpi RANKS 2 SIM TIMEOUT 180 ENV OMPI_MCA_opal_cuda_support=1
    EXPECT "^${fit_in_part}: 1 warning[.]\n" "warning .device-mpi-broken.*MPI_Iallreduce"
      "works in part" "broken: iallreduce"
    COMMAND ${screen} 60 100 ${doctor} --deep)
  set(real RANKS 2 SIM ENV OMPI_MCA_opal_cuda_support=1)
  set(real_ucx ${real} PRELOAD runup_sim_nvml ENV ${over_ucx})
  runup_add_job(NAME doctor.peer-copies.real.btl ${real} ENV OMPI_MCA_btl=self,sm
    EXPECT "peer-copies-off.*Try:.*smcuda" COMMAND ${doctor} --strict)
  runup_add_job(NAME doctor.peer-copies.real.btl.mended ${real} ENV OMPI_MCA_btl=self,sm,smcuda
    REJECT peer-copies-off COMMAND ${doctor} --strict)
  runup_add_job(NAME doctor.peer-copies.real.ucx ${real_ucx} ENV UCX_TLS=self,sm,cuda_copy
    EXPECT "peer-copies-off.*Try:.*cuda_ipc" REJECT smcuda device-mpi-mixed COMMAND ${doctor})
  runup_add_job(NAME doctor.peer-copies.real.ucx.mended ${real_ucx} ENV UCX_TLS=self,sm,cuda_copy,cuda_ipc
    REJECT peer-copies-off COMMAND ${doctor})
endif()
if(NOT RUNUP_TEST_FULL)
  return()
endif()

string(ASCII 27 escape)
set(trace "${device_buffers}, self, 8 B")
runup_add_job(NAME doctor.one-screen ${pair} ENV ${two_domains} EXPECT "^${fit} on one node with [^,:\n]*MPI[^,:\n]*[0-9][.]\n" "rank 1 +CPUs"
  REJECT "${trace}" "${escape}" COMMAND ${pinned} 0:1 ${screen} 30 100 ${doctor})
runup_add_job(NAME doctor.one-screen.deep ${pair} TIMEOUT 180 ENV SHIM_FAULT=flip,op=iallreduce+put ${one_sided_over_tcp}
  EXPECT "^${fit_in_part}: 1 warning[.]\n" "warning .device-mpi-broken.*MPI_Iallreduce"
    "works in part" "broken: iallreduce, put"
  COMMAND ${screen} 60 100 ${doctor} --deep)
runup_add_job(NAME doctor.trace-on-request ${pair} ENV RUNUP_TRACE=on EXPECT "${trace}" COMMAND ${doctor})
runup_add_job(NAME doctor.broken-buffers ${pair} ENV SHIM_FAULT=flip
  EXPECT "^${fit_with_staging}: 1 warning" COMMAND ${doctor})
runup_add_job(NAME doctor.first-line.every-route NODES A:2,B:1 SIM SHIM ENV SHIM_VERSION=intel SIM_DEVICES=2
  EXPECT "^${fit} with Intel MPI 2021.13[.]\n" COMMAND ${doctor})
runup_add_job(NAME doctor.first-line.one-rank RANKS 1 SIM SHIM EXPECT "^${fit} on one GPU " COMMAND ${doctor})
runup_add_job(NAME doctor.first-line.check-off ${pair} ENV RUNUP_DEVICE_MPI=off
  EXPECT "^${fit}[^\n]*${device_buffers}[^\n]*${was_not_tried}" COMMAND ${doctor})
runup_add_job(NAME doctor.first-line.no-claim ${pair} ENV SHIM_CLAIM=none SIM_HOST_SIDE=closed-file
  EXPECT "^${fit}[^\n]*${device_buffers}[^\n]*${was_not_tried}" COMMAND ${doctor})
runup_add_job(NAME doctor.error ${pair} ENV SIM_DEVICES=0 FAILS EXPECT "${unfit}[^\n]*: 1 error" "error .no-device"
  COMMAND ${doctor})
runup_add_job(NAME doctor.not-started ${pair} ENV SHIM_FAULT=flip,op=p2p,host=1 FAILS
  EXPECT ".started.: false" ".id.: .host-mpi-broken" COMMAND ${doctor} --json)
runup_add_job(NAME doctor.crash-at-the-end RANKS 1 SIM SHIM ENV SHIM_FINALIZE=needs-context RUNUP_GPU=off FAILS
  EXPECT "rank 0 +CPUs" "status 139|AddressSanitizer: SEGV" COMMAND ${screen} 60 100 ${doctor})
runup_add_job(NAME doctor.strict.note ${pair} EXPECT "note .device-idle" COMMAND ${doctor} --strict)
runup_add_job(NAME doctor.strict.warning ${pair} ENV SIM_DEVICES=1 FAILS
  EXPECT "${unfit} under --strict[^\n]*: 1 warning" "warning .device-shared" "SHARED by 2"
  COMMAND ${doctor} --strict)
runup_add_job(NAME doctor.map NODES A:2,B:2,C:2 SIM SHIM ENV SIM_DEVICES=2 SIM_DEVICES_ON_B=3
  EXPECT "A and 1 ${like_nodes}.*\nB: 2 ranks.*rank 2 .*rank 3 " COMMAND ${doctor})
runup_add_job(NAME doctor.map.svg NODES A:2,B:2 SIM ENV RUNUP_DEVICE_MPI=off SIM_DEVICES=2 SIM_DEVICES_ON_B=1
  EXPECT ">B: 2 ranks<.*>ranks 2-3<.*<rect class=.shared.*>SHARED by 2 ranks<" COMMAND ${doctor} --svg /dev/stdout)
runup_add_job(NAME doctor.remedy-for-efa ${pair} ENV FI_PROVIDER=efa SHIM_FAULT=flip,route=on-node
  EXPECT "warning .device-mpi-broken.*FI_EFA_ENABLE_SHM_TRANSFER=0" COMMAND ${doctor})

runup_add_job(NAME doctor.causes-stay-apart NODES node1:2,node2:1,node3:1,node4:1 SIM FAILS
  ENV SIM_DRIVER_VERSION_ON_node1=1 SIM_DRIVER_VERSION_ON_node4=1 SIM_START_ERROR_ON_node2=805
  EXPECT "2 errors" "ranks 0-1,4 on node.1,4.,.* rank 2 on node2," COMMAND ${doctor})
runup_add_job(NAME doctor.hosts NODES n08:1,n09:1,n10:1,n12:1,login:1 SIM ENV RUNUP_DEVICE_MPI=off
  EXPECT ".hosts.: .[ \n]+.login.,[ \n]+.n08.,[ \n]+.n09.,[ \n]+.n10.,[ \n]+.n12.\n" COMMAND ${doctor} --json)

include(mixed_pairs.cmake)
include(sick_nodes.cmake)
include(slow_paths.cmake)

find_program(have_script script)
if(have_script AND NOT RUNUP_SANITIZE)
  set(at_a_terminal COMMAND script --quiet --return --command "'$<TARGET_FILE:runup_cli>' doctor" /dev/null)
  runup_add_job(NAME doctor.terminal NO_LAUNCHER SIM SHIM UNSET NO_COLOR ENV TERM=xterm
    EXPECT "\r[^\r\n]*${trace}" "${escape}.1.32m${fit}" ${at_a_terminal})
  runup_add_job(NAME doctor.terminal.no-colour NO_LAUNCHER SIM SHIM ENV TERM=xterm NO_COLOR=1
    EXPECT "${fit}" REJECT "32m" ${at_a_terminal})
endif()

set(output "${CMAKE_CURRENT_SOURCE_DIR}/output.sh")
runup_add_job(NAME doctor.output ${pair} EXPECT "^${fit}.*the file: [{]\n  .schema.: 1,.*.rank.: 1,.*\n[}]\n$"
  COMMAND ${output} ${doctor})
runup_add_job(NAME doctor.output.unwritable ${pair} FAILS STATUS 1 EXPECT "/no/such/folder"
  COMMAND ${doctor} --output /no/such/folder)
if(NOT RUNUP_SANITIZE)
  runup_add_job(NAME doctor.output.ends-early NO_LAUNCHER SIM SHIM ENV SHIM_FAULT=segfault RUNUP_TRACE=off
    EXPECT "${unfit}.*the file: [{]\n  .ended_in.: .*\n[}]\n" COMMAND ${output} ${doctor})
endif()

runup_add_job(NAME doctor.environment ${pair}
  ENV PBS_JOBID=77.head LOADEDMODULES=gcc/12::mpi/4 UCX_TLS=self,sm RUNUP_SHARING=allow SLURM_JWT=hush UCX_KEY=hush
  EXPECT ".job_id.: .77.head" ".gcc/12.,[^.]*.mpi/4." "/libmpi[^\n]*so" ".UCX_TLS.: .self,sm" ".RUNUP_SHARING.: .allow"
  REJECT hush COMMAND ${doctor} --json)

# One rank without a launcher, so that a script can run doctor twice.
if(RUNUP_SANITIZE)
  return()
endif()
set(alone NO_LAUNCHER SIM SHIM ENV LOADEDMODULES=mpi/4)
set(compare "${CMAKE_CURRENT_SOURCE_DIR}/compare.sh" $<TARGET_FILE:runup_cli>)
function(runup_add_comparison name filter expected)
  runup_add_job(NAME doctor.compare.${name} ${alone} EXPECT "${expected}" COMMAND ${compare} "${filter}" ${ARGN})
endfunction()
# These errors have no ids, so one term stands for each.
function(runup_add_refused_comparison name filter term)
  runup_add_job(NAME doctor.compare.${name} ${alone} FAILS STATUS 1 EXPECT "/old[^\n]*${term}"
    COMMAND ${compare} "${filter}")
endfunction()
set(same ".changes.: \\[\\]")
runup_add_comparison(same cat "Nothing.*${same}")
runup_add_comparison(changed cat
  "buffers: broken[^\n]*works.*mpi: mpi/5[^\n]*mpi/4.*UCX_TLS: tcp[^\n]*none.*8192 MiB"
  LOADEDMODULES=mpi/5 UCX_TLS=tcp SHIM_FAULT=flip SIM_MEMORY_MIB=8192)
runup_add_comparison(among-other-lines "echo 'srun: job {7} queued' && cat && echo done" "${same}")
runup_add_comparison(labelled "sed -e 's/^/0: /' -e '5i1: a warning'" "${same}")
runup_add_comparison(from-windows "printf '\\357\\273\\277' && sed 's/$/\\r/'" "${same}")
runup_add_comparison(indented-otherwise "sed -E 's/^( +)/\\1\\1/'" "${same}")
runup_add_comparison(on-one-line "tr -d '\\n' | tr -s ' '" "${same}")
runup_add_comparison(timestamped [[awk '{ printf "Thu Dec 31 05:45:%02d 2026<stdout>:%s\n", NR / 10, $0 }']] "${same}")
runup_add_comparison(label-inside-a-line "sed -e 's/^/.1,0.<stdout>:/' -e 's/version/ver.1,0.<stdout>:sion/'" "${same}")
runup_add_comparison(released "sed d && cat '${CMAKE_CURRENT_SOURCE_DIR}/schema-1.json'" "Ranks: 1[^\n]*2")
runup_add_refused_comparison(utf-16 "iconv -t UTF-16" UTF-8)
runup_add_refused_comparison(packed gzip UTF-8)
runup_add_refused_comparison(many-empty-objects [[sed d && printf '{"schema": 1, "ranks": \133' && yes {}, | head -c 30M]]
  values)
runup_add_refused_comparison(empty "sed d" empty)
runup_add_refused_comparison(text "sed d && echo Fit to run." "no JSON")
runup_add_refused_comparison(cut-short "sed -n 1,30p" damaged)
runup_add_refused_comparison(other-json "sed d && echo {}" "not a report")
runup_add_refused_comparison(later-schema "sed '2s/1/2/'" "schema 2")
