#include "util/agree.h"

static void merge_largest(const void *lower, void *higher, size_t bytes) {
  (void)bytes;
  if (*(const int *)lower > *(int *)higher)
    *(int *)higher = *(const int *)lower;
}

int ru_largest(ru_group group, int value) {
  ru_comm_reduce(group, &value, sizeof value, merge_largest);
  return value;
}

static void merge_common_bits(const void *lower, void *higher, size_t bytes) {
  (void)bytes;
  *(unsigned *)higher &= *(const unsigned *)lower;
}

unsigned ru_common_bits(ru_group group, unsigned bits) {
  ru_comm_reduce(group, &bits, sizeof bits, merge_common_bits);
  return bits;
}

static void merge_bytes(const void *lower, void *higher, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    ((unsigned char *)higher)[i] |= ((const unsigned char *)lower)[i];
}

void ru_combine_bytes(ru_group group, void *bytes, size_t size) {
  ru_comm_reduce(group, bytes, size, merge_bytes);
}
