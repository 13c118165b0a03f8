#include "base/symbol.h"

#include <string.h>

ru_function ru_find_function(void *library, const char *name) {
  /* ISO C has no cast from an object's address to a function's. */
  void *address = dlsym(library, name);
  ru_function function = NULL;
  memcpy((void *)&function, (const void *)&address, sizeof function);
  return function;
}
