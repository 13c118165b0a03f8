# Programs that run as jobs, and are judged by their exit status.

# runup_add_rank_program(name source [libraries...]) makes the target test_<name>.
function(runup_add_rank_program name source)
  add_executable(test_${name} ${source})
  target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests/ranks")
  target_link_libraries(test_${name} PRIVATE runup ${ARGN})
endfunction()

runup_add_rank_program(start start.c ${CMAKE_DL_LIBS})

file(GLOB topics CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(topic IN LISTS topics)
  cmake_path(GET topic PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
