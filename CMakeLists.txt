cmake_minimum_required(VERSION 3.22...3.31)
project(runup VERSION 0.2.0 LANGUAGES C
  DESCRIPTION "Starts the GPU, MPI and Kokkos, binds each rank, and proves device buffers")

list(PREPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(RunupVendors)
include(RunupOptions)
include(RunupDependencies)
include(RunupOffload)
include(RunupCompiler)

add_subdirectory(src)
add_subdirectory(backends)
# These come after the back ends, whose libraries they link.
add_subdirectory(src/hook)
add_subdirectory(src/staging)
add_subdirectory(src/python)
if(RUNUP_BUILD_TOOLS)
  add_subdirectory(src/cli)
endif()

include(RunupInstall)
include(RunupManual)
if(PROJECT_IS_TOP_LEVEL)
  include(RunupSite)
  include(RunupPack)
endif()

if(RUNUP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(RunupSummary)
