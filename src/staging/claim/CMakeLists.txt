# runup::gpu_aware_mpi: staging, for a program that asks MPI whether it carries device buffers.
set(names ${runup_${RUNUP_DEVICE}_MPI_NAMES})
list(TRANSFORM names REPLACE "^.+$" "QUERY(MPIX_Query_\\0_support)" OUTPUT_VARIABLE queries)
list(JOIN queries "" queries)
target_compile_definitions(runup_staging PRIVATE "RU_QUERIES=${queries}")

list(GET names 0 gpu)
string(TOUPPER ${gpu} GPU)
set(folder runup/gpu_aware_mpi)
configure_file(mpi-ext.h.in "${PROJECT_BINARY_DIR}/include/${folder}/mpi-ext.h" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/include/${folder}/mpi-ext.h" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/${folder}")

add_library(runup_gpu_aware_mpi SHARED marker.c)
add_library(runup::gpu_aware_mpi ALIAS runup_gpu_aware_mpi)
set_target_properties(runup_gpu_aware_mpi PROPERTIES EXPORT_NAME gpu_aware_mpi LIBRARY_OUTPUT_DIRECTORY ..)
target_include_directories(runup_gpu_aware_mpi PRIVATE $<TARGET_PROPERTY:runup,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(runup_gpu_aware_mpi INTERFACE runup_staging)
runup_keep_linked(runup_gpu_aware_mpi)
# As an include folder of an imported target it would be a system one, and could come after MPI's.
runup_installed_path(installed "${CMAKE_INSTALL_INCLUDEDIR}")
target_compile_options(runup_gpu_aware_mpi INTERFACE
  "$<BUILD_INTERFACE:-I${PROJECT_BINARY_DIR}/include/${folder}>" "$<INSTALL_INTERFACE:-I${installed}/${folder}>")
install(TARGETS runup_gpu_aware_mpi EXPORT runup)
