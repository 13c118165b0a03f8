add_executable(asks_mpi main.c)
set_target_properties(asks_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ..)
