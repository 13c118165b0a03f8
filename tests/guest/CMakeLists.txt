# runup inside a program that has threads, handlers, limits and messages of its own.
if(RUNUP_DEVICE STREQUAL "host" OR NOT RUNUP_TEST_MPI MATCHES "^(openmpi|mpich)" OR RUNUP_TEST_GPU_KOKKOS)
  return()
endif()

# ---- What depends on the MPI ----

runup_add_test_program(test_guest_messages messages.c LINK runup runup_sim MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
runup_add_job(NAME guest.error-is-read-first RANKS 2 SIM ENV RUNUP_DEVICE_MPI=bogus
  COMMAND test_guest_messages error-is-read-first)
runup_add_job(NAME guest.wildcard-receive RANKS 3 SIM SHIM COMMAND test_guest_messages wildcard-receive)
runup_add_job(NAME guest.rank-without-runup RANKS 2 SIM FAILS ENV RUNUP_TIMEOUT=0.2
  EXPECT "warning .start-slow.[^\n]*MPI_Comm_idup.*rank 0 on.*runup_init_comm"
  REJECT "with the sum" COMMAND test_guest_messages rank-without-runup)

if(NOT RUNUP_SANITIZE) # which enlarges frames, reserves terabytes, and handles faults itself
  runup_add_test_program(test_guest_stack stack.c LINK runup MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
  runup_add_job(NAME guest.small-stack RANKS 2 SIM SHIM COMMAND test_guest_stack)
  runup_add_job(NAME guest.small-main-stack RANKS 2 SIM SHIM
    COMMAND sh -c [[ulimit -s 128 && exec "$0" --verdict works]] $<TARGET_FILE:test_start>)
  runup_add_job(NAME guest.small-stack.with-findings RANKS 3 SIM
    ENV ${two_domains} SIM_DEVICES=2 RUNUP_REPORT=ranks RUNUP_CPU_BIND=near-device RUNUP_CHECK_OPS=collectives
    COMMAND test_guest_stack)
  include(other_mpi.cmake)
endif()
if(NOT RUNUP_TEST_FULL OR RUNUP_SANITIZE)
  return()
endif()

# ---- Signals and exits ----

runup_add_test_program(test_guest_signals signals.c
  LINK runup runup_sim MPI::MPI_C runup_device_headers runup_dep::${RUNUP_DEVICE} Threads::Threads
    ${CMAKE_DL_LIBS})
set(two RANKS 2 SIM SHIM)
# After a crash the watchdog allows only 5 s.
runup_add_job(NAME guest.other-thread-handles-its-faults ${two} ENV SHIM_FAULT=slow,ms=5600,route=on-node,side=send,max=8
  REJECT "runup" COMMAND test_guest_signals other-thread-handles-its-faults)
runup_add_job(NAME guest.crash-beside-handled-faults ${two} FAILS ENV SHIM_FAULT=abort,route=on-node
  EXPECT "error .device-mpi-crash.[^\n]*${eight_bytes}" "device-mpi-crash[^\n]*${two_ranks}"
  COMMAND test_guest_signals other-thread-handles-its-faults)
runup_add_job(NAME guest.callbacks-handle-their-faults ${two} REJECT "runup"
  COMMAND test_guest_signals callbacks-handle-their-faults)
runup_add_job(NAME guest.allocator-really-faults ${two} FAILS EXPECT "${crash_outside_transfers}"
  COMMAND test_guest_signals allocator-really-faults)
runup_add_job(NAME guest.mends-faults-at-every-start ${two} FAILS ENV SHIM_FAULT=abort,route=on-node
  EXPECT device-mpi-crash REJECT start-crash COMMAND test_guest_signals mends-faults-at-every-start)
foreach(ending crashes exits)
  runup_add_job(NAME guest.other-thread-${ending} ${two} FAILS ENV SHIM_FAULT=hang,route=on-node
    EXPECT "ending now" REJECT "runup: " COMMAND test_guest_signals other-thread-${ending})
endforeach()
runup_add_job(NAME guest.killed-from-outside ${two} FAILS ENV SHIM_FAULT=hang,route=on-node
  EXPECT "ending now" REJECT "runup: " COMMAND test_guest_signals killed-from-outside)

runup_add_test_program(test_guest_exits exits.c LINK runup runup_sim ${CMAKE_DL_LIBS})
set(exits FAILS TIMEOUT 30 EXPECT "the exit went through")
runup_add_job(NAME guest.log-callback-exits ${two} ${exits} REJECT "runup: "
  COMMAND test_guest_exits log-callback-exits)
runup_add_job(NAME guest.mpi-exits-in-init ${two} ${exits} ENV SHIM_FAULT=exit,route=on-node
  EXPECT device-mpi-crash COMMAND test_guest_exits init-and-check)
runup_add_job(NAME guest.mpi-exits-in-check ${two} ${exits}
  ENV SHIM_FAULT=exit,route=on-node,rank=1 RUNUP_DEVICE_MPI=later EXPECT device-mpi-crash
  COMMAND test_guest_exits init-and-check)
runup_add_job(NAME guest.callback-calls-init ${two} COMMAND test_guest_exits callback-calls-init)

# ---- Limits, locale and modules ----

runup_add_test_program(test_guest_process process.c
  LINK runup runup_sim MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
runup_add_job(NAME guest.no-room-for-a-default-stack ${two} FAILS ENV RUNUP_TIMEOUT=0.5
  SHIM_FAULT=hang EXPECT "device-mpi-hang" REJECT "out-of-memory"
  COMMAND test_guest_process no-room-for-a-default-stack)
runup_add_job(NAME guest.no-threads ${two} REJECT "runup" COMMAND test_guest_process no-threads)
runup_add_job(NAME guest.bad-check-keeps-the-answers ${two} COMMAND test_guest_process bad-check)
if(RUNUP_DEVICE STREQUAL "cuda")
  # The right bytes arrive, so only the decoy can find this fault.
  runup_add_job(NAME guest.locked-memory ${two} ENV SHIM_FAULT=touch EXPECT "warning .device-mpi-broken"
    COMMAND test_guest_process locked-memory)
endif()

if(EXISTS /usr/share/i18n/locales/tr_TR)
  add_custom_command(OUTPUT tr_TR/LC_CTYPE COMMAND localedef -i tr_TR -f ISO-8859-9 ./tr_TR)
  add_custom_target(test_guest_locale ALL DEPENDS tr_TR/LC_CTYPE)
  runup_add_job(NAME guest.turkish-locale ${two} REJECT "runup"
    ENV "LOCPATH=${CMAKE_CURRENT_BINARY_DIR}" RUNUP_ORDER=MPI-FIRST RUNUP_CHECK_OPS=COLLECTIVES
      RUNUP_lib=runup
    COMMAND test_guest_process turkish-locale)
else()
  runup_add_skip(guest.turkish-locale "the sources of locales are missing (locales)")
endif()
