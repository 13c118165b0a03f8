runup_add_unit_tests(startup
  findings_test.cpp launcher_test.cpp settings_test.cpp text_test.cpp)
target_compile_definitions(unit_startup PRIVATE "RUNUP_DOCS_DIR=\"${PROJECT_SOURCE_DIR}/docs\"")
if(TARGET runup_dep::jansson)
  target_sources(unit_startup PRIVATE recorded_launches_test.cpp)
  target_link_libraries(unit_startup PRIVATE runup_dep::jansson)
  target_compile_definitions(unit_startup PRIVATE
    "RECORDED_LAUNCHES=\"${CMAKE_CURRENT_SOURCE_DIR}/recorded_launches.json\"")
endif()
