/* Device memory is an address range that the CPU may not touch; its bytes live in a second one. */
#include "core.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE_PAGE = 2 << 20, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };
enum { READ_WRITE = PROT_READ | PROT_WRITE };

typedef struct block {
  sim_allocation allocation;
  char *reservation; /* holds `base`, with no-access room on both sides */
  size_t reserved;
  bool closed; /* whether the host side was made no-access */
  struct block *next;
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static block *blocks;

static bool map_from_file(block *made) {
  sim_allocation *memory = &made->allocation;
  int file = memfd_create("sim-render-node", MFD_CLOEXEC);
  if (file < 0)
    return false;
  int protection = made->closed ? PROT_NONE : READ_WRITE;
  if (ftruncate(file, (off_t)memory->size) == 0 &&
      mmap(memory->base, memory->size, protection, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED)
    memory->backing = mmap(NULL, memory->size, READ_WRITE, MAP_SHARED, file, 0);
  close(file);
  return memory->backing != MAP_FAILED;
}

static bool map_bytes(block *made) {
  sim_allocation *memory = &made->allocation;
  if (memory->kind & (SIM_MANAGED | SIM_PINNED)) {
    memory->backing = memory->base;
    return mprotect(memory->base, memory->size, READ_WRITE) == 0;
  }
  const char *side = sim_setting("SIM_HOST_SIDE");
  if (!side)
    side = SIM_IS_HIP ? "closed-file" : "anonymous";
  made->closed = strcmp(side, "open-file") != 0;
  if (!made->closed || strcmp(side, "closed-file") == 0)
    return map_from_file(made);
  if (strcmp(side, "anonymous") != 0)
    sim_die("expected anonymous, open-file or closed-file", "SIM_HOST_SIDE");
  memory->backing = mmap(NULL, memory->size, READ_WRITE, ANONYMOUS, -1, 0);
  return memory->backing != MAP_FAILED;
}

static bool map_block(block *made) {
  made->reserved = made->allocation.size + 2 * (size_t)LARGE_PAGE;
  made->reservation = mmap(NULL, made->reserved, PROT_NONE, ANONYMOUS, -1, 0);
  if (made->reservation == MAP_FAILED)
    return false;
  made->allocation.base =
      made->reservation + (LARGE_PAGE - (uintptr_t)made->reservation % LARGE_PAGE);
  if (map_bytes(made))
    return true;
  munmap(made->reservation, made->reserved);
  return false;
}

int sim_allocate(void **pointer, size_t size, sim_kind kind) {
  int error = pointer ? sim_use_context() : SIM_INVALID_VALUE;
  if (error)
    return error;
  *pointer = NULL;
  if (size == 0)
    return SIM_OK;
  int device = sim_current_device();
  size_t room = sim_device_at(device)->memory;
  if (kind & (SIM_PLAIN | SIM_POOL) && size > room - sim_bytes_in_use(device))
    return SIM_OUT_OF_MEMORY;
  block *made = size < SIZE_MAX / 2 ? calloc(1, sizeof *made) : NULL;
  if (made)
    made->allocation =
        (sim_allocation){.backing = MAP_FAILED, .size = size, .kind = kind, .device = device};
  if (!made || !map_block(made)) {
    free(made);
    return SIM_OUT_OF_MEMORY;
  }
  made->allocation.event = sim_log("allocate", device);
  pthread_mutex_lock(&lock);
  made->next = blocks;
  blocks = made;
  pthread_mutex_unlock(&lock);
  *pointer = made->allocation.base;
  return SIM_OK;
}

static bool any_page_is_open(const block *held) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps)
    sim_die("cannot read", "/proc/self/maps");
  uintptr_t first = (uintptr_t)held->reservation;
  bool open = false;
  char *line = NULL;
  for (size_t room = 0; !open && getline(&line, &room, maps) > 0;) {
    char *rest = NULL;
    uintptr_t from = strtoull(line, &rest, 16);
    uintptr_t to = strtoull(rest + 1, &rest, 16);
    open = from < first + held->reserved && to > first && strncmp(rest, " ---", 4) != 0;
  }
  free(line);
  fclose(maps);
  return open;
}

static void release(block *held) {
  if (held->closed && any_page_is_open(held))
    sim_die("device memory was freed", "its host side is still open");
  if (held->allocation.backing != held->allocation.base)
    munmap(held->allocation.backing, held->allocation.size);
  munmap(held->reservation, held->reserved);
  sim_log("free", held->allocation.device);
  free(held);
}

/* Unlinks the block at `base`, or with no `base` any block of `device`. */
static block *take(const void *base, int kinds, int device) {
  pthread_mutex_lock(&lock);
  block **link = &blocks;
  for (; *link; link = &(*link)->next) {
    const sim_allocation *memory = &(*link)->allocation;
    if (memory->kind & kinds && (base ? memory->base == base : memory->device == device))
      break;
  }
  block *found = *link;
  if (found)
    *link = found->next;
  pthread_mutex_unlock(&lock);
  return found;
}

int sim_free(void *pointer, int kinds) {
  int error = sim_use_context();
  if (error || !pointer)
    return error;
  sim_synchronize();
  block *held = take(pointer, kinds, -1);
  if (!held)
    return SIM_INVALID_VALUE;
  release(held);
  return SIM_OK;
}

void sim_free_device(int device) {
  for (block *held; (held = take(NULL, SIM_ANY_KIND, device));)
    release(held);
}

bool sim_lookup(const void *pointer, sim_allocation *allocation) {
  pthread_mutex_lock(&lock);
  const block *held = blocks;
  while (held && (uintptr_t)pointer - (uintptr_t)held->allocation.base >= held->allocation.size)
    held = held->next;
  if (held && allocation)
    *allocation = held->allocation;
  pthread_mutex_unlock(&lock);
  return held != NULL;
}

int sim_live_allocations(int kinds) {
  int count = 0;
  pthread_mutex_lock(&lock);
  for (const block *held = blocks; held; held = held->next)
    count += (held->allocation.kind & kinds) != 0;
  pthread_mutex_unlock(&lock);
  return count;
}

size_t sim_bytes_in_use(int device) {
  size_t bytes = 0;
  pthread_mutex_lock(&lock);
  for (const block *held = blocks; held; held = held->next)
    if (held->allocation.device == device && held->allocation.kind & (SIM_PLAIN | SIM_POOL))
      bytes += held->allocation.size;
  pthread_mutex_unlock(&lock);
  return bytes;
}

int sim_device_of(const void *pointer) {
  sim_allocation memory;
  return sim_lookup(pointer, &memory) ? memory.device : -1;
}

void *sim_backing(const void *pointer) {
  sim_allocation memory;
  if (!sim_lookup(pointer, &memory))
    return (void *)pointer;
  return memory.backing + ((const char *)pointer - memory.base);
}
