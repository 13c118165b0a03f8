# Configure with DEVICE (CUDA or HIP), and RUNUP_<DEVICE>_INCLUDE_DIR and _LIBRARY as the main build
# found them. COMPILE_LANGUAGE is that of users' sources: CXX, or CUDA for nvcc.
cmake_minimum_required(VERSION 3.22)
project(StandInKokkos VERSION 4.3.1 LANGUAGES CXX)

include(CMakePackageConfigHelpers)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

add_library(kokkos SHARED core.cpp)
set_target_properties(kokkos PROPERTIES OUTPUT_NAME kokkoscore)
target_compile_features(kokkos PUBLIC cxx_std_17)
target_compile_definitions(kokkos PUBLIC KOKKOS_ENABLE_${DEVICE} PRIVATE BUILDING_STAND_IN)
target_include_directories(kokkos PRIVATE . .. INTERFACE $<INSTALL_INTERFACE:include>)
target_include_directories(kokkos SYSTEM PRIVATE "${RUNUP_${DEVICE}_INCLUDE_DIR}")
target_link_libraries(kokkos PRIVATE "${RUNUP_${DEVICE}_LIBRARY}")
cmake_path(GET RUNUP_${DEVICE}_LIBRARY PARENT_PATH runtime_folder)
set_target_properties(kokkos PROPERTIES INSTALL_RPATH "${runtime_folder}")

if(DEVICE STREQUAL "CUDA")
  # Like the real one, it cannot be loaded without the driver.
  find_library(driver cuda REQUIRED HINTS "${runtime_folder}/stubs" "${runtime_folder}")
  target_link_libraries(kokkos PRIVATE "${driver}")
  set(OPTIONS IMPL_CUDA_MALLOC_ASYNC)
else()
  target_compile_definitions(kokkos PRIVATE __HIP_PLATFORM_AMD__)
  set(for_hipcc -fno-gpu-rdc --offload-arch=gfx90a)
  target_compile_options(kokkos INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${for_hipcc}>")
  target_link_options(kokkos INTERFACE "$<$<LINK_LANGUAGE:CXX>:${for_hipcc}>")
endif()

write_basic_package_version_file(KokkosConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(KokkosConfigCommon.cmake.in KokkosConfigCommon.cmake @ONLY)
install(TARGETS kokkos EXPORT KokkosTargets DESTINATION lib)
install(EXPORT KokkosTargets NAMESPACE Kokkos:: DESTINATION lib/cmake/Kokkos)
install(FILES KokkosConfig.cmake "${PROJECT_BINARY_DIR}/KokkosConfigCommon.cmake"
  "${PROJECT_BINARY_DIR}/KokkosConfigVersion.cmake" DESTINATION lib/cmake/Kokkos)
install(FILES Kokkos_Core.hpp DESTINATION include)
