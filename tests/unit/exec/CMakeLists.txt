runup_add_unit_tests(exec masks_test.cpp "${PROJECT_SOURCE_DIR}/src/cli/exec_masks.c")
