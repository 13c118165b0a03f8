# One program of every *_test.cpp. Each folder here is named after the product's folder that it tests.
file(GLOB sources CONFIGURE_DEPENDS "${tests_glob}/unit/*/*_test.cpp")
if(NOT RUNUP_HAVE_HWLOC)
  list(FILTER sources EXCLUDE REGEX "/(card_plan|distance|core_split|every_node|plan)_test.cpp$")
endif()
if(NOT RUNUP_BUILD_TOOLS) # these need the command's library, or its JSON library
  list(FILTER sources EXCLUDE REGEX "/(node_map|recorded_launches)_test.cpp$")
endif()

add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE .)
target_compile_features(unit_tests PRIVATE cxx_std_17)
# Reading GoogleTest takes most of a file's time. Editors and clang-tidy need a command for each file,
# so only the sanitized build joins them.
if(RUNUP_SANITIZE)
  set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
else()
  target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h>)
endif()
target_compile_definitions(unit_tests PRIVATE
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"" "RUNUP_SHARED_DIR=\"${RUNUP_SHARED_DIR}\"")
target_link_libraries(unit_tests PRIVATE
  $<TARGET_NAME_IF_EXISTS:runup_commands> runup_objects GTest::gmock GTest::gtest_main)
# The limit is only for hangs. The sweeps over every node are slow under the sanitizers on a busy machine.
gtest_discover_tests(unit_tests TEST_PREFIX "${RUNUP_TEST_PREFIX}unit."
  DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
