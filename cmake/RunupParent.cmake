# As a subproject, runup must use its parent's MPI and Kokkos. Two of either link without complaint,
# and crash later.
include_guard(GLOBAL)

# The mpicc beside the C++ or Fortran wrapper that the project has chosen, if it has chosen no mpicc.
function(runup_follow_parents_mpi)
  if(MPI_C_COMPILER OR MPI_C_LIB_NAMES)
    return()
  endif()
  foreach(given ${MPI_CXX_COMPILER} ${MPI_Fortran_COMPILER} ${CMAKE_CXX_COMPILER} ${CMAKE_Fortran_COMPILER})
    unset(wrapper)
    find_program(wrapper "${given}" NO_CACHE)
    if(NOT wrapper MATCHES "^(.*/mpi)(cxx|c\\+\\+|CC|fort|f90|f77|f08|fc|gxx|icpx|icpc|ifx|ifort)([-._][^/]*)?$")
      continue()
    endif()
    foreach(c cc gcc icx icc)
      if(EXISTS "${CMAKE_MATCH_1}${c}${CMAKE_MATCH_3}")
        set(MPI_C_COMPILER "${CMAKE_MATCH_1}${c}${CMAKE_MATCH_3}" CACHE FILEPATH "MPI compiler for C" FORCE)
        return()
      endif()
    endforeach()
  endforeach()
endfunction()

# Whether the parent shows any sign of using a GPU by other means than Kokkos.
function(runup_parent_uses_gpu result)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(${result} OFF PARENT_SCOPE)
  if("CUDA" IN_LIST languages OR "HIP" IN_LIST languages OR TARGET CUDA::cudart OR TARGET hip::host
      OR RUNUP_WITH_OPENACC OR RUNUP_WITH_OPENMP)
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

# The real paths of the libraries that FindMPI has cached for a language, in any folder.
function(_runup_mpi_libraries language result)
  set(libraries "")
  foreach(name IN LISTS MPI_${language}_LIB_NAMES)
    if(name MATCHES "^mpi" AND EXISTS "${MPI_${name}_LIBRARY}")
      file(REAL_PATH "${MPI_${name}_LIBRARY}" library)
      list(APPEND libraries "${library}")
    endif()
  endforeach()
  set(${result} "${libraries}" PARENT_SCOPE)
endfunction()

function(_runup_require_one_mpi)
  _runup_mpi_libraries(C ours)
  foreach(language CXX Fortran)
    _runup_mpi_libraries(${language} theirs)
    set(apart ${ours})
    list(REMOVE_ITEM apart "" ${theirs})
    if(ours AND theirs AND apart STREQUAL ours)
      message(FATAL_ERROR "runup uses another MPI (${ours}) than this project's ${language} code "
        "(${theirs}). Set MPI_C_COMPILER to the mpicc of the project's MPI, in a new build folder.")
    endif()
  endforeach()
endfunction()

# `ours` is the folder of the installed Kokkos that runup found for itself.
function(_runup_require_one_kokkos ours)
  set(theirs "${ours}")
  if(Kokkos_SOURCE_DIR AND TARGET kokkoscore)
    set(theirs "${Kokkos_SOURCE_DIR}")
  elseif(TARGET Kokkos::kokkos AND EXISTS "${Kokkos_DIR}")
    file(REAL_PATH "${Kokkos_DIR}" theirs)
  endif()
  if(NOT theirs STREQUAL ours)
    message(FATAL_ERROR "runup was added before this project's Kokkos (${theirs}), and took another "
      "(${ours}). Add runup after Kokkos, or set RUNUP_WITH_KOKKOS=OFF.")
  endif()
endfunction()

function(_runup_note_missed_kokkos)
  if(TARGET Kokkos::kokkos)
    message(WARNING "runup was added before this project's Kokkos, so it will neither start Kokkos nor "
      "check its memory. Add runup after Kokkos, or set RUNUP_WITH_KOKKOS=OFF.")
  endif()
endfunction()

# The parent may find its MPI and Kokkos after adding runup, so they are compared at its very end.
function(runup_compare_with_parent kokkos_is_parents)
  if(RUNUP_HAVE_MPI)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _runup_require_one_mpi)
  endif()
  if(RUNUP_HAVE_KOKKOS AND NOT kokkos_is_parents)
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
      CALL _runup_require_one_kokkos [[${RUNUP_KOKKOS_FOLDER}]])")
  elseif(RUNUP_WITH_KOKKOS AND NOT RUNUP_HAVE_KOKKOS)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _runup_note_missed_kokkos)
  endif()
endfunction()
