# Manual pages, made from docs/*.md and the public headers.
if(NOT RUNUP_HAVE_MAN)
  return()
endif()

# Each entry is <page>|<file in docs>|<what it is about>.
set(pages
  "runup.3|api|start the GPU, MPI and Kokkos with one call, and ask what works"
  "runup-python.3|python|the Python package of runup"
  "runup-settings.7|settings|the variables and options of runup"
  "runup-findings.7|findings|the errors, warnings and notes of runup"
  "runup-placement.7|placement|how runup gives devices and CPUs to ranks")
if(RUNUP_BUILD_TOOLS)
  list(PREPEND pages "runup.1|command-line|check, plan and place a GPU and MPI job")
endif()

set(folder "${PROJECT_BINARY_DIR}/man")
set(script "${CMAKE_CURRENT_LIST_DIR}/site/man_page.sh")
set(headers "${PROJECT_SOURCE_DIR}/include/runup/runup.h" "${PROJECT_SOURCE_DIR}/include/runup/runup_mpi.h")
list(JOIN pages "\n" index)
file(CONFIGURE OUTPUT "${folder}/index" CONTENT "${index}\n")

set(outputs "")
foreach(entry IN LISTS pages)
  string(REGEX MATCH "^([^|]+[.]([0-9]))[|]([^|]+)" matched "${entry}")
  set(page ${CMAKE_MATCH_1})
  set(section man${CMAKE_MATCH_2})
  set(sources "${PROJECT_SOURCE_DIR}/docs/${CMAKE_MATCH_3}.md")
  if(page STREQUAL "runup.3")
    list(APPEND sources ${headers})
  endif()
  file(MAKE_DIRECTORY "${folder}/${section}")
  add_custom_command(OUTPUT "${folder}/${section}/${page}" VERBATIM
    DEPENDS ${sources} "${folder}/index" "${script}" "${CMAKE_CURRENT_LIST_DIR}/site/man_page.awk"
    COMMAND sh "${script}" "${RUNUP_LOWDOWN}" ${PROJECT_VERSION} "${folder}/index"
      "${folder}/${section}/${page}" ${sources})
  list(APPEND outputs "${folder}/${section}/${page}")
  install(FILES "${folder}/${section}/${page}" DESTINATION "${CMAKE_INSTALL_MANDIR}/${section}")
endforeach()
add_custom_target(runup_man ALL DEPENDS ${outputs})

file(CONFIGURE OUTPUT "${folder}/placement-alias" CONTENT ".so man7/runup-placement.7\n")
foreach(topic binding intel)
  install(FILES "${folder}/placement-alias" DESTINATION "${CMAKE_INSTALL_MANDIR}/man7" RENAME runup-${topic}.7)
endforeach()

# `man runup_init`, and so on for each function, shows runup(3).
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
file(CONFIGURE OUTPUT "${folder}/alias" CONTENT ".so man3/runup.3\n")
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "\nRUNUP_API [^(]+" declarations "${text}")
  foreach(declaration IN LISTS declarations)
    string(REGEX MATCH "[a-z0-9_]+$" function "${declaration}")
    install(FILES "${folder}/alias" DESTINATION "${CMAKE_INSTALL_MANDIR}/man3" RENAME ${function}.3)
  endforeach()
endforeach()
