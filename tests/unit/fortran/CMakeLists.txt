runup_add_unit_tests(fortran mirror_test.cpp)
target_compile_definitions(unit_fortran PRIVATE "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
