#include "check/trials/block.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const runup_allocator *own_allocator(ru_source source) {
  bool own = source.memory == RUNUP_MEMORY_PROGRAM && source.allocator->calls.allocate;
  return own ? &source.allocator->calls : NULL;
}

static ru_allocation runtime_kind(ru_source source) {
  if (source.memory == RUNUP_MEMORY_MANAGED)
    return RU_ALLOCATE_MANAGED;
  return source.memory == RUNUP_MEMORY_POOL ? RU_ALLOCATE_POOL : RU_ALLOCATE_PLAIN;
}

/* The first touch of each small page costs more than all that the check then does with it. */
static void *allocate_on_host(size_t bytes) {
  enum { HUGE_PAGE_BYTES = 2 << 20 };
  if (bytes % HUGE_PAGE_BYTES != 0)
    return malloc(bytes);
  void *memory = aligned_alloc(HUGE_PAGE_BYTES, bytes);
  if (memory)
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static void *allocate(ru_source source, size_t bytes, ru_device_error *error) {
  const runup_allocator *own = own_allocator(source);
  void *memory = NULL;
  if (!source.on_host && !own)
    return ru_device_allocate(runtime_kind(source), bytes, &memory, error) ? memory : NULL;
  if (own)
    ru_note_call(RU_CALLEE_PROGRAM, "the program's allocator");
  memory = own ? own->allocate(bytes, own->context) : allocate_on_host(bytes);
  if (!memory)
    RU_FORMAT(error->text, "%s returned NULL", own ? source.allocator->name : "malloc");
  return memory;
}

bool ru_block_allocate(ru_block *block, ru_source source, size_t bytes, ru_device_error *error) {
  *block =
      (ru_block){.source = source, .allocation = allocate(source, bytes, error), .bytes = bytes};
  if (!block->allocation)
    return false;
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t skipped = (page - (uintptr_t)block->allocation % page) % page;
  size_t half = (bytes - skipped) / 2 / page * page;
  block->receive = (char *)block->allocation + skipped;
  block->send = block->receive + half;
  block->decoy = (ru_decoy){.start = block->receive, .bytes = 2 * half};
  return true;
}

ru_host_side ru_block_add_decoy(ru_block *block, bool decoy_wanted) {
  ru_host_side side = ru_host_side_of(block->decoy.start, block->decoy.bytes);
  if (side != RU_SIDE_RESERVED)
    return side;
  if (decoy_wanted && ru_backend->takes_decoy)
    ru_decoy_install(&block->decoy);
  return block->decoy.installed ? RU_SIDE_RESERVED : RU_SIDE_CLOSED;
}

/* A kept block is never used again, since the program may reset the device and own that address by
 * the next check. The total is limited, for the sake of a program that checks over and over. */
static bool keep(const ru_block *block) {
  enum { MOST_BYTES = 512 << 20 };
  static size_t kept_bytes;
  /* Managed and pool memory have no IPC handles that MPI could remember. */
  if (!block->source.keep || runtime_kind(block->source) != RU_ALLOCATE_PLAIN ||
      kept_bytes + block->bytes > MOST_BYTES)
    return false;
  kept_bytes += block->bytes;
  return true;
}

static void release(ru_source source, void *memory) {
  const runup_allocator *own = own_allocator(source);
  if (own) {
    ru_note_call(RU_CALLEE_PROGRAM, "the program's allocator");
    own->release(memory, own->context);
  } else if (source.on_host) {
    free(memory);
  } else {
    ru_device_release(runtime_kind(source), memory);
  }
}

void ru_block_release(ru_block *block) {
  if (!block->allocation)
    return;
  ru_decoy_remove(&block->decoy);
  if (!keep(block))
    release(block->source, block->allocation);
  block->allocation = NULL;
}
