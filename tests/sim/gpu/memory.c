/* Device memory is an address range that the CPU may not touch; its bytes live in a second one. */
#include "streams.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LARGE_PAGE = 2 << 20, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };
enum { READ_WRITE = PROT_READ | PROT_WRITE, DIRTY_BYTES = 64 << 10 };

typedef struct block {
  sim_allocation allocation;
  char
      *reservation; /* holds `base`, with no-access room on both sides; NULL if it was registered */
  size_t reserved;
  bool closed; /* whether the host side was made no-access */
  struct block *next;
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static block *blocks;
/* The address range of the last block that was freed. */
static char *spare;
static size_t spare_bytes;

static bool map_closed_file(sim_allocation *memory) {
  int file = memfd_create("sim-render-node", MFD_CLOEXEC);
  if (file < 0)
    return false;
  if (ftruncate(file, (off_t)memory->size) == 0 &&
      mmap(memory->base, memory->size, PROT_NONE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED)
    memory->backing = mmap(NULL, memory->size, READ_WRITE, MAP_SHARED, file, 0);
  close(file);
  return memory->backing != MAP_FAILED;
}

/* Secret memory is like a GPU's memory behind a large BAR: the CPU reaches it, and the kernel
 * cannot pin it. A user may lock only 8 MiB of it, so it covers just the start of every MiB. */
static void make_unpinnable(const sim_allocation *memory) {
  enum { STRIDE = 1 << 20, SECRET_BYTES = 256 << 10, SKIP_TEST = 77 };
  int file = -1;
#ifdef SYS_memfd_secret
  file = (int)syscall(SYS_memfd_secret, 0);
#endif
  bool mapped = file >= 0 && ftruncate(file, (off_t)memory->size) == 0;
  for (size_t at = 0; mapped && at < memory->size; at += STRIDE) {
    size_t bytes = memory->size - at < SECRET_BYTES ? memory->size - at : SECRET_BYTES;
    mapped = mmap(memory->base + at, bytes, READ_WRITE, MAP_SHARED | MAP_FIXED, file, (off_t)at) !=
             MAP_FAILED;
  }
  if (!mapped) {
    fputs("sim: SIM_HOST_SIDE=open-file needs memfd_secret, and room in `ulimit -l`\n", stderr);
    _exit(SKIP_TEST);
  }
  close(file);
}

static bool map_backing(sim_allocation *memory) {
  memory->backing = mmap(NULL, memory->size, READ_WRITE, ANONYMOUS, -1, 0);
  /* A GPU's memory takes no page fault at its first use, and large pages come nearest to that. */
  (void)madvise(memory->backing, memory->size, MADV_HUGEPAGE);
  return memory->backing != MAP_FAILED;
}

static bool map_bytes(block *made) {
  sim_allocation *memory = &made->allocation;
  const char *side = sim_setting("SIM_HOST_SIDE");
  if (!side)
    side = SIM_IS_HIP || SIM_IS_LEVEL_ZERO ? "closed-file" : "anonymous";
  if (memory->kind == SIM_MANAGED && SIM_IS_LEVEL_ZERO && sim_number("SIM_SHARED_FAULTS", 0))
    return map_closed_file(memory);
  /* The address then shows the pages that a network card has registered, which the data has left.
   */
  if (memory->kind == SIM_MANAGED && sim_number("SIM_MANAGED_IS_STALE", 0))
    return mprotect(memory->base, memory->size, READ_WRITE) == 0 && map_backing(memory);
  if (memory->kind & (SIM_MANAGED | SIM_PINNED))
    side = "host-memory";
  if (strcmp(side, "host-memory") == 0 || strcmp(side, "open-file") == 0) {
    memory->backing = memory->base;
    if (strcmp(side, "open-file") == 0)
      make_unpinnable(memory);
    return mprotect(memory->base, memory->size, READ_WRITE) == 0;
  }
  made->closed = true;
  if (strcmp(side, "closed-file") == 0)
    return map_closed_file(memory);
  if (strcmp(side, "anonymous") != 0)
    sim_die("expected anonymous, closed-file, open-file or host-memory", "SIM_HOST_SIDE");
  return map_backing(memory);
}

/* A real runtime hands out the address that was freed last, which is what fools MPI's caches. */
static void reserve(block *made) {
  made->reserved = made->allocation.size + 2 * (size_t)LARGE_PAGE;
  pthread_mutex_lock(&lock);
  if (spare && spare_bytes >= made->reserved) {
    made->reservation = spare;
    made->reserved = spare_bytes;
    spare = NULL;
  }
  pthread_mutex_unlock(&lock);
  if (!made->reservation)
    made->reservation = mmap(NULL, made->reserved, PROT_NONE, ANONYMOUS, -1, 0);
}

static void keep_as_spare(const block *held) {
  if (mmap(held->reservation, held->reserved, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0) ==
      MAP_FAILED)
    sim_die("cannot close", "a freed block");
  pthread_mutex_lock(&lock);
  char *older = spare;
  size_t older_bytes = spare_bytes;
  spare = held->reservation;
  spare_bytes = held->reserved;
  pthread_mutex_unlock(&lock);
  if (older)
    munmap(older, older_bytes);
}

static bool map_block(block *made) {
  sim_allocation *memory = &made->allocation;
  reserve(made);
  if (made->reservation == MAP_FAILED)
    return false;
  memory->base = made->reservation + (LARGE_PAGE - (uintptr_t)made->reservation % LARGE_PAGE);
  if (!map_bytes(made)) {
    munmap(made->reservation, made->reserved);
    return false;
  }
  /* New memory is not cleared. Only its start is made dirty, since all of it would take time. */
  memset(memory->backing, 0xa5, memory->size < DIRTY_BYTES ? memory->size : DIRTY_BYTES);
  return true;
}

static void add(block *made, const char *event) {
  made->allocation.context = sim_current_context();
  made->allocation.event = sim_log(event, made->allocation.device);
  pthread_mutex_lock(&lock);
  made->next = blocks;
  blocks = made;
  pthread_mutex_unlock(&lock);
}

int sim_allocate(void **pointer, size_t size, sim_kind kind) {
  int error = pointer ? sim_use_context() : SIM_INVALID_VALUE;
  if (!error && kind != SIM_POOL)
    error = sim_check_unsafe_call();
  if (error)
    return error;
  *pointer = NULL;
  if (size == 0)
    return SIM_OK;
  int device = sim_current_device();
  if (kind & SIM_ON_DEVICE && size > sim_free_bytes(device))
    return SIM_OUT_OF_MEMORY;
  block *made = size < SIZE_MAX / 2 ? calloc(1, sizeof *made) : NULL;
  if (made)
    made->allocation =
        (sim_allocation){.backing = MAP_FAILED, .size = size, .kind = kind, .device = device};
  if (!made || !map_block(made)) {
    free(made);
    return SIM_OUT_OF_MEMORY;
  }
  add(made, "allocate");
  *pointer = made->allocation.base;
  return SIM_OK;
}

int sim_register(void *pointer, size_t size) {
  enum { ALREADY_REGISTERED = 712 };
  int error = sim_use_context();
  if (!error)
    error = sim_check_unsafe_call();
  if (error)
    return error;
  if (sim_lookup(pointer, NULL) || sim_lookup((char *)pointer + size - 1, NULL))
    return ALREADY_REGISTERED;
  size_t most_bytes = (size_t)sim_number("SIM_PINNED_MIB", 1 << 20) << 20;
  block *made = sim_pinned_bytes() + size <= most_bytes ? calloc(1, sizeof *made) : NULL;
  if (!made)
    return SIM_OUT_OF_MEMORY;
  made->allocation =
      (sim_allocation){pointer, pointer, size, SIM_PINNED, .device = sim_current_device()};
  add(made, "register");
  sim_charge(sim_begin_charge(), SIM_COST_PIN, 1);
  sim_charge(sim_begin_charge(), SIM_COST_PIN_MIB, sim_mib(size));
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
  if (held->reservation)
    keep_as_spare(held);
  sim_log(held->reservation ? "free" : "unregister", held->allocation.device);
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
  if (!error && pointer)
    error = sim_check_unsafe_call();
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

static size_t bytes_of(int kinds, int device) {
  size_t bytes = 0;
  pthread_mutex_lock(&lock);
  for (const block *held = blocks; held; held = held->next)
    if ((device == SIM_ANY_DEVICE || held->allocation.device == device) &&
        held->allocation.kind & kinds)
      bytes += held->allocation.size;
  pthread_mutex_unlock(&lock);
  return bytes;
}

size_t sim_free_bytes(int device) {
  const sim_device *described = sim_device_at(device);
  size_t used = described->used_by_others + bytes_of(SIM_ON_DEVICE, device);
  return used < described->memory ? described->memory - used : 0;
}

size_t sim_pinned_bytes(void) {
  return bytes_of(SIM_PINNED, SIM_ANY_DEVICE);
}

int sim_device_of(const void *pointer) {
  sim_allocation memory;
  return sim_lookup(pointer, &memory) ? memory.device : -1;
}

bool sim_is_pinned(const void *pointer) {
  sim_allocation memory;
  return sim_lookup(pointer, &memory) && memory.kind == SIM_PINNED;
}

void *sim_backing(const void *pointer) {
  sim_allocation memory;
  if (!sim_lookup(pointer, &memory))
    return (void *)pointer;
  return memory.backing + ((const char *)pointer - memory.base);
}
