# Point PMI_ROOT at Cray's PMI if it is not in its usual place. Slurm and MPICH have a pmi.h too,
# without the calls that we need.
include(CheckCSourceCompiles)
include(CMakePushCheckState)

if(RUNUP_HAVE_MPI)
  set(hints ${PMI_ROOT} ENV PMI_ROOT ENV CRAY_PMI_PREFIX /opt/cray/pe/pmi/default)
  find_path(RUNUP_PMI_INCLUDE_DIR pmi.h HINTS ${hints} PATH_SUFFIXES include)
  find_library(RUNUP_PMI_LIBRARY pmi HINTS ${hints} PATH_SUFFIXES lib lib64)
  mark_as_advanced(RUNUP_PMI_INCLUDE_DIR RUNUP_PMI_LIBRARY)
endif()

if(RUNUP_HAVE_MPI AND RUNUP_PMI_INCLUDE_DIR AND RUNUP_PMI_LIBRARY)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_INCLUDES "${RUNUP_PMI_INCLUDE_DIR}" "${PROJECT_SOURCE_DIR}/backends")
  set(CMAKE_REQUIRED_LIBRARIES "${RUNUP_PMI_LIBRARY}")
  check_c_source_compiles([[
    #include "mesh/cray_pmi.c"
    int main(void) { int xyz[3]; return ru_mesh_coordinates(xyz); }]] RUNUP_HAVE_CRAY_PMI)
  cmake_pop_check_state()
endif()

if(RUNUP_HAVE_MPI AND RUNUP_HAVE_CRAY_PMI)
  target_sources(runup_objects PRIVATE cray_pmi.c)
  target_include_directories(runup_objects SYSTEM PRIVATE "${RUNUP_PMI_INCLUDE_DIR}")
  target_link_libraries(runup_objects PUBLIC "${RUNUP_PMI_LIBRARY}")
else()
  target_sources(runup_objects PRIVATE no_mesh.c)
  if(RUNUP_BUILD_TESTS) # they link the other back end to a stand-in for PMI
    add_library(runup_cray_pmi OBJECT EXCLUDE_FROM_ALL cray_pmi.c)
    target_include_directories(runup_cray_pmi PRIVATE ..)
  endif()
endif()
