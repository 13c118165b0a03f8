/* Functions that a library may or may not have, looked up while the program runs. */
#pragma once

#include <dlfcn.h>

typedef void (*ru_function)(void);

/* `library` is what dlsym takes. NULL if it has no such function. */
static inline ru_function ru_find_function(void *library, const char *name) {
  /* ISO C has no cast from an object's address to a function's, but POSIX has. */
  return __extension__(ru_function) dlsym(library, name);
}

/* Sets a function pointer of any type, and gives its new value. */
#define RU_FIND_FUNCTION(pointer, library, name)                                                   \
  ((pointer) = (__typeof__(pointer))ru_find_function(library, name))
