runup_add_unit_tests(check check_test.cpp remedy_test.cpp)
