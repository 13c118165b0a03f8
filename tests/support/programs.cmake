# runup_add_test_program(target source... [LINK library...] [DEFINE macro...])
#
# Makes a program that can include the headers of this folder. It links only what LINK names:
# `runup` for the public interface, or `runup_objects` for the internal functions too.
function(runup_add_test_program target)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "LINK;DEFINE")
  add_executable(${target} ${program_UNPARSED_ARGUMENTS})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests/support")
  target_link_libraries(${target} PRIVATE ${program_LINK})
  target_compile_definitions(${target} PRIVATE ${program_DEFINE})
endfunction()

add_library(test_idle MODULE "${CMAKE_CURRENT_LIST_DIR}/idle.c")
target_link_libraries(test_idle PRIVATE ${CMAKE_DL_LIBS})
