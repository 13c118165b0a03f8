# Each folder here holds the unit tests of one part, and makes one program of them.

# runup_add_unit_tests(name sources...) makes the target unit_<name>, which sees the library's
# internal functions. RUNUP_SHARED_DIR is a string macro in it, and "" without that folder.
function(runup_add_unit_tests name)
  add_executable(unit_${name} ${ARGN})
  target_compile_features(unit_${name} PRIVATE cxx_std_17)
  target_compile_definitions(unit_${name} PRIVATE "RUNUP_SHARED_DIR=\"${RUNUP_SHARED_DIR}\"")
  target_link_libraries(unit_${name} PRIVATE runup_objects GTest::gmock GTest::gtest_main)
  gtest_discover_tests(unit_${name} TEST_PREFIX "${RUNUP_TEST_PREFIX}unit."
    DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 60)
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
