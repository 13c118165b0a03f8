/* Parameters whose types differ from call to call. */
#pragma once

#include "staging/types.h"

#include <string.h>

static inline void *ru_pointer_at(const void *parameter) {
  void *pointer = NULL;
  memcpy((void *)&pointer, parameter, sizeof pointer);
  return pointer;
}

static inline void ru_set_pointer(void *parameter, const void *pointer) {
  memcpy(parameter, (const void *)&pointer, sizeof pointer);
}

static inline bool ru_is_in_place(const ru_buffer_parameters *given) {
  void *address = given->address;
  return address && ru_pointer_at(address) == MPI_IN_PLACE; // NOLINT(performance-no-int-to-ptr)
}

/* For arrays of int, MPI_Count and MPI_Aint. */
static inline int64_t ru_number_at(const void *array, size_t width, int index) {
  if (width == sizeof(int))
    return ((const int *)array)[index];
  int64_t number = 0;
  memcpy(&number, (const char *)array + ((size_t)index * width), sizeof number);
  return number;
}

/* False if it does not fit. */
static inline bool ru_set_number(void *array, size_t width, int index, int64_t number) {
  if (width == sizeof(int))
    ((int *)array)[index] = (int)number;
  else
    memcpy((char *)array + ((size_t)index * width), &number, sizeof number);
  return ru_number_at(array, width, index) == number;
}
