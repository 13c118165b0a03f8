# Language levels and warnings. All of it is scoped to this directory, so a parent keeps its own.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17) # Kokkos raises it where it needs more
endif()
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

if(PROJECT_IS_TOP_LEVEL)
  set(warnings -Wall -Wextra -Wshadow)
  set(c_warnings -Wpedantic -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wstrict-prototypes
    -Wmissing-prototypes -Wpointer-arith)
  if(RUNUP_WERROR)
    list(APPEND warnings -Werror)
  endif()
  add_compile_options(
    "$<$<COMPILE_LANG_AND_ID:C,GNU,Clang>:${warnings};${c_warnings}>"
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:${warnings}>")
endif()

if(RUNUP_SANITIZE)
  add_compile_options(-fsanitize=${RUNUP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RUNUP_SANITIZE})
endif()
