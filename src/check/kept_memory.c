#include "check/kept_memory.h"

#include "device/device.h"
#include "util/text.h"

/* A deep check needs 23 of these. Memory that finds no slot stays allocated all the same. */
static struct {
  void *memory;
  size_t bytes;
  int device;
} kept[32];

void ru_keep_memory(void *memory, size_t bytes) {
  for (int i = 0; i < RU_COUNT(kept); i++) {
    if (kept[i].memory)
      continue;
    kept[i].memory = memory;
    kept[i].bytes = bytes;
    kept[i].device = ru_device_current();
    return;
  }
}

void *ru_take_kept_memory(size_t bytes) {
  for (int i = 0; i < RU_COUNT(kept); i++) {
    void *memory = kept[i].memory;
    if (memory && kept[i].bytes == bytes && kept[i].device == ru_device_current()) {
      kept[i].memory = NULL;
      return memory;
    }
  }
  return NULL;
}
