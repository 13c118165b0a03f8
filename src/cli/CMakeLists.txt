file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(runup_cli ${sources} ../util/text.c)
target_include_directories(runup_cli PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(runup_cli PRIVATE runup runup_dep::jansson)
set_target_properties(runup_cli PROPERTIES
  OUTPUT_NAME runup
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
