# The exported symbols, and C callers built against other versions of the header.

runup_add_test_program(short_options short_options.c LINK runup)
if(RUNUP_KOKKOS_DEVICE STREQUAL "host") # the program turns the GPU off
  runup_add_job(NAME abi.short-options SIM COMMAND short_options)
endif()

if(RUNUP_LIBRARY_TYPE STREQUAL "SHARED")
  runup_add_job(NAME abi.exports NO_LAUNCHER
    EXPECT "^(RUNUP_[0-9A-Z]+\n|runup_[a-z0-9_]+@@RUNUP_[0-9]+\n|runup_tool_[a-z_]+@@RUNUP_PRIVATE\n)+$" "runup_init@@RUNUP_0\n"
    REJECT "runup_tool_[a-z_]+@@RUNUP_[0-9]"
    COMMAND sh -c "'${CMAKE_NM}' -D --defined-only '$<TARGET_FILE:runup>' | cut -d ' ' -f 3")
else()
  # Projects merge archives by extracting them, which keeps only one member of each name.
  runup_add_job(NAME abi.archive-members-differ NO_LAUNCHER EXPECT "1 lifecycle[.]" REJECT " [2-9] "
    COMMAND sh -c "'${CMAKE_AR}' t '$<TARGET_FILE:runup>' | sort | uniq -c")
endif()
