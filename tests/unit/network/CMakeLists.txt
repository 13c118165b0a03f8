runup_add_unit_tests(network position_test.cpp)
