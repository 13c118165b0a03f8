include("${CMAKE_CURRENT_LIST_DIR}/KokkosTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/KokkosConfigCommon.cmake")
