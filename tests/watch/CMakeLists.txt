# RUNUP_WATCH, and the command that sets it.
if(NOT RUNUP_HAVE_STAGING OR RUNUP_TEST_GPU_KOKKOS)
  return()
endif()

set(plain_mpi runup_sim runup_device_headers runup_dep::${RUNUP_DEVICE} MPI::MPI_C)
runup_add_test_program(test_watch_drawn drawn_races.c LINK runup ${plain_mpi})
runup_add_test_program(test_watch_cases cases.c LINK runup ${plain_mpi})
runup_add_test_program(test_watch_linked cases.c LINK runup::staging runup ${plain_mpi})

# With this, the CPU can use device memory, and so any MPI carries it.
set(mpi_carries_it ENV SIM_HOST_SIDE=host-memory)
set(direct ${mpi_carries_it} ENV RUNUP_DEVICE_MPI=assume)
set(staged ENV RUNUP_DEVICE_MPI=auto)
set(preloaded SIM PRELOAD runup_staging ENV RUNUP_HOOK=off)
set(races ${preloaded} ENV RUNUP_WATCH=races)
set(race "warning .device-race.[^\n]*")

foreach(way direct staged)
  set(ordered "")
  if(way STREQUAL "staged" OR RUNUP_TEST_MPI MATCHES "openmpi")
    set(ordered ordered)
  endif()
  runup_add_job(NAME watch.drawn.racy.${way} ${races} ${${way}} EXPECT "Races: 400 of the 400 "
    COMMAND test_watch_drawn racy 400 ${ordered})
  runup_add_job(NAME watch.drawn.clean.${way} ${races} ${${way}} EXPECT "Races: 0 of the 400 " REJECT device-race
    COMMAND test_watch_drawn clean 400 ${ordered})
endforeach()
runup_add_job(NAME watch.races.two-sites RANKS 2 ${races} REJECT "(device-race.*){3}"
  EXPECT "${race}MPI_Bcast[^\n]* 1 [^\n]* 1024 [^\n]* send_from_here .test_watch_cases 0x[0-9a-f]+"
    "${race} 8 [^\n]* and_from_here " "Races: 6 of the 6 " COMMAND test_watch_cases two-sites)
runup_add_job(NAME watch.races.behind-a-tool RANKS 2 SIM PRELOAD counting_tool runup_staging
  ENV RUNUP_HOOK=off RUNUP_WATCH=races EXPECT "${race} send_from_here " "${race} and_from_here "
  COMMAND test_watch_cases two-sites)
runup_add_job(NAME watch.races.before-a-tool RANKS 2 ${races} ${direct} PRELOAD counting_tool
  EXPECT "MPI_Bcast +device +direct +6 " "Races: 6 of the 6 " COMMAND test_watch_cases two-sites)
runup_add_job(NAME watch.races.receives-come-first RANKS 2 ${races} EXPECT "${race}MPI_Isend"
  COMMAND test_watch_cases receives-come-first)
runup_add_job(NAME watch.races.late RANKS 2 ${races} EXPECT "Races: 10 of the 31 " COMMAND test_watch_cases late-races)
runup_add_job(NAME watch.handler-jumps RANKS 2 ${races} EXPECT "MPI_Sendrecv +host" COMMAND test_watch_cases handler-jumps)
runup_add_job(NAME watch.races.last-of-a-start RANKS 2 ${races} EXPECT "${race}MPI_Startall" "Races: 1 of the 2 "
  COMMAND test_watch_cases last-of-a-start)
runup_add_job(NAME watch.races.kernel-awaits-messages RANKS 2 ${races} ENV RUNUP_TIMEOUT=1 TIMEOUT 30
  EXPECT "note .device-race.[^\n]*RUNUP_TIMEOUT" REJECT "${race}" COMMAND test_watch_cases kernel-awaits-messages)

# The drawn calls of staging leave the same bytes under a watch.
runup_add_job(NAME watch.changes-no-call RANKS 2 ${preloaded} ENV RUNUP_WATCH=summary TIMEOUT 120
  EXPECT "rank 0: 0 of 300 cases differ" "more rows" REJECT "(\n  [^\n]*){24}" COMMAND test_staging_random 1 300)

# A sanitized command does not find the staging library.
if(RUNUP_SANITIZE)
  return()
endif()

set(cases $<TARGET_FILE:test_watch_cases>)
set(runup $<TARGET_FILE:runup_cli>)
function(rows_with way result)
  set(rows "MPI_Sendrecv +device +${way} +3 +6 KiB" "MPI_Sendrecv +managed +${way} +1 +1 KiB"
    "MPI_Sendrecv +host +direct +1 +1 KiB" "MPI_Bcast +(pool|device) +${way} +1 +20 B"
    "MPI_Alltoallv +device +${way} +1 +8 B" "MPI_Startall +device +${way} +7 +7 KiB"
    "MPI_Startall +host +direct +7 +7 KiB" "MPI_Send_init +device +${way} +1 *\n"
    "/libmpi[a-z_]*[.]so" "device 2, Simulated GPU at 0000:[Aa]2")
  set(${result} ${rows} PARENT_SCOPE)
endfunction()
rows_with(direct direct_rows)
rows_with(staged staged_rows)
set(one_screen REJECT "rank 1" "runup: (note|warning|error)")

runup_add_job(NAME watch.counts RANKS 2 SIM ${mpi_carries_it} EXPECT ${direct_rows} "(^|\n)0 copies" ${one_screen}
  REJECT "Staging|Races" COMMAND runup_cli watch -- ${cases} each-kind)
runup_add_job(NAME watch.around-stage RANKS 2 SIM EXPECT ${staged_rows} "All calls +1[0-9] " ${one_screen}
  COMMAND runup_cli watch -- ${runup} stage -- ${cases} each-kind)
runup_add_job(NAME watch.crash.in-the-call RANKS 2 SIM FAILS EXPECT "error .device-mpi-crash..*MPI_Sendrecv.*runup stage"
  COMMAND runup_cli watch -- ${cases} send)
runup_add_job(NAME watch.crash.in-a-later-call RANKS 2 SIM FAILS EXPECT "error .device-mpi-crash..*MPI_Irecv"
  COMMAND runup_cli watch -- ${cases} receive)
runup_add_job(NAME watch.leaves-runup-alone RANKS 2 SIM EXPECT "MPI_Sendrecv +host +direct +1 +2 KiB"
  REJECT "MPI_[A-Za-z]+ +device|device-mpi-crash" COMMAND runup_cli watch -- ${cases} with-runup)
if(NOT RUNUP_TEST_FULL)
  return()
endif()

runup_add_job(NAME watch.within-stage RANKS 2 SIM EXPECT ${staged_rows}
  COMMAND runup_cli stage -- ${runup} watch -- ${cases} each-kind)
runup_add_job(NAME watch.around-exec RANKS 2 SIM EXPECT "MPI_Sendrecv +device +staged +1 +1 KiB"
  COMMAND runup_cli watch -- ${runup} exec --staging -- ${cases} send)
runup_add_job(NAME watch.linked-staging-stays RANKS 2 SIM EXPECT "MPI_Sendrecv +device +staged"
  COMMAND runup_cli watch -- $<TARGET_FILE:test_watch_linked> send)
runup_add_job(NAME watch.each-rank RANKS 2 SIM ENV RUNUP_REPORT=ranks EXPECT "rank 0" "rank 1" REJECT "device [0-9]"
  COMMAND runup_cli watch -- ${cases} host-only)
runup_add_job(NAME watch.crash.elsewhere RANKS 2 SIM ${mpi_carries_it} FAILS REJECT device-mpi-crash
  COMMAND runup_cli watch -- ${cases} crashes-elsewhere)
runup_add_job(NAME watch.crash.own-abort RANKS 2 SIM ${mpi_carries_it} FAILS REJECT device-mpi-crash
  COMMAND runup_cli watch -- ${cases} aborts-elsewhere)
runup_add_job(NAME watch.crash.of-a-child RANKS 2 SIM REJECT device-mpi-crash
  COMMAND runup_cli watch -- ${cases} child-touches-the-device)
runup_add_job(NAME watch.crash.after-a-mended-fault RANKS 2 SIM FAILS EXPECT "device-mpi-crash..*MPI_Sendrecv"
  COMMAND runup_cli watch -- ${cases} mends-one-fault)
runup_add_job(NAME watch.crash.mended RANKS 2 SIM ${mpi_carries_it} REJECT device-mpi-crash
  COMMAND runup_cli watch -- ${cases} mends-a-fault)
runup_add_job(NAME watch.as-typed RANKS 2 ${preloaded} ENV "RUNUP_WATCH= Summary " EXPECT "MPI_Sendrecv +host"
  COMMAND test_watch_cases host-only)
runup_add_job(NAME watch.bad-value RANKS 2 ${preloaded} ENV RUNUP_WATCH=yes EXPECT "bad-setting.*summary, races"
  COMMAND test_watch_cases host-only)
runup_add_job(NAME watch.needs-a-program NO_LAUNCHER FAILS STATUS 2 COMMAND runup_cli watch --races --)
runup_add_job(NAME watch.unknown-option NO_LAUNCHER FAILS STATUS 2 COMMAND runup_cli watch --race -- true)
