# Configure with RUNUP_CUDA_INCLUDE_DIR and RUNUP_CUDA_LIBRARY, as the main build found them.
cmake_minimum_required(VERSION 3.22)
project(StandInKokkos VERSION 4.3.1 LANGUAGES CXX)

include(CMakePackageConfigHelpers)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

add_library(kokkos SHARED core.cpp)
set_target_properties(kokkos PROPERTIES OUTPUT_NAME kokkoscore INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_features(kokkos PUBLIC cxx_std_17)
target_include_directories(kokkos PRIVATE . .. INTERFACE $<INSTALL_INTERFACE:include>)
target_include_directories(kokkos SYSTEM PRIVATE "${RUNUP_CUDA_INCLUDE_DIR}")
target_link_libraries(kokkos PRIVATE "${RUNUP_CUDA_LIBRARY}")

write_basic_package_version_file(KokkosConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS kokkos EXPORT KokkosTargets DESTINATION lib)
install(EXPORT KokkosTargets NAMESPACE Kokkos:: DESTINATION lib/cmake/Kokkos)
install(FILES KokkosConfig.cmake "${PROJECT_BINARY_DIR}/KokkosConfigVersion.cmake"
  DESTINATION lib/cmake/Kokkos)
install(FILES Kokkos_Core.hpp DESTINATION include)
