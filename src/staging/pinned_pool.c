#include "staging/pinned_pool.h"

#include "base/text.h"
#include "staging/lock.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/queue.h>

/* Sizes are rounded up to a class, of which there are eight between two powers of two. A chunk is
 * pinned as a whole, and holds one slot of a class or, for small ones, many. */
enum { SMALLEST_STEP = 64, STEPS = 8, CLASSES = 2 * 64 * STEPS, SHARED_CHUNK_BYTES = 256 << 10 };

typedef struct ru_chunk {
  char *memory;
  size_t bytes;
  size_t slots, slots_used;
  int size_class;
  LIST_ENTRY(ru_chunk) with_room;
  TAILQ_ENTRY(ru_chunk) idle;
  /* From `slots_used` on, the offsets of the free slots, in the order in which they will be used.
   * A list through the slots themselves would touch memory that a peer has in its cache. */
  uint32_t free_slots[];
} chunk;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, ru_chunk) chunks_with_room[CLASSES];
static TAILQ_HEAD(, ru_chunk) idle_chunks = TAILQ_HEAD_INITIALIZER(idle_chunks); /* oldest first */
static atomic_size_t idle_bytes;

/* The most memory that stays pinned while no message uses it. It rises when a size that was
 * unpinned is needed again, so that a program whose every step needs more pins it only twice. */
enum { FIRST_IDLE_LIMIT = 256 << 20 };
static atomic_size_t idle_limit = FIRST_IDLE_LIMIT;
static size_t used_bytes, most_used_bytes; /* of whole chunks */
static int chunks_unpinned[CLASSES];

/* A size whose chunks have several slots has two classes, so that sends and receives do not share a
 * chunk. Writing a receive makes the CPU fetch what follows it, and that would slow down a peer
 * that is reading a send there. */
static int class_of(size_t bytes, bool receives, size_t *slot_bytes) {
  size_t last = (MIN(MAX(bytes, 1), SIZE_MAX / 2) - 1) / SMALLEST_STEP;
  int shift = 0;
  while ((last >> shift) >= (size_t)2 * STEPS)
    shift++;
  *slot_bytes = (((last >> shift) + 1) << shift) * SMALLEST_STEP;
  bool shares_a_chunk = 2 * *slot_bytes <= SHARED_CHUNK_BYTES;
  return (2 * ((shift * STEPS) + (int)(last >> shift))) + (receives && shares_a_chunk);
}

static bool has_room(const chunk *each) {
  return each->slots_used < each->slots;
}

static void add_to_idle(chunk *each) {
  TAILQ_INSERT_TAIL(&idle_chunks, each, idle);
  ru_add_to_count(&idle_bytes, (ptrdiff_t)each->bytes);
}

static void remove_from_idle(chunk *each) {
  TAILQ_REMOVE(&idle_chunks, each, idle);
  ru_add_to_count(&idle_bytes, -(ptrdiff_t)each->bytes);
}

static ru_pinned take_slot(chunk *from) {
  ru_pinned taken = {from->memory + from->free_slots[from->slots_used], from};
  if (from->slots_used++ == 0) {
    remove_from_idle(from);
    used_bytes += from->bytes;
    most_used_bytes = MAX(most_used_bytes, used_bytes);
  }
  if (!has_room(from))
    LIST_REMOVE(from, with_room);
  return taken;
}

/* The memory is the process's own and only registered with the runtime. So it stays valid if the
 * program resets the device. */
static chunk *make_chunk(int size_class, size_t slot_bytes, ru_device_error *error) {
  size_t slots = MAX(SHARED_CHUNK_BYTES / slot_bytes, 1);
  size_t bytes = slots * slot_bytes;
  chunk *made = malloc(sizeof *made + (slots * sizeof *made->free_slots));
  char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (!made || memory == MAP_FAILED) {
    RU_FORMAT(error->text, "mmap failed");
  } else if (ru_device_pin(memory, bytes, error)) {
    *made = (chunk){memory, bytes, slots, .size_class = size_class};
    for (size_t i = 0; i < slots; i++)
      made->free_slots[i] = (uint32_t)(i * slot_bytes);
    return made;
  }
  if (memory != MAP_FAILED)
    munmap(memory, bytes);
  free(made);
  return NULL;
}

static void trim_to(size_t most_bytes) {
  for (;;) {
    ru_lock(&lock);
    chunk *oldest = idle_bytes > most_bytes ? TAILQ_FIRST(&idle_chunks) : NULL;
    if (oldest) {
      remove_from_idle(oldest); // NOLINT(clang-analyzer-unix.Malloc): it misreads TAILQ_REMOVE
      LIST_REMOVE(oldest, with_room);
      chunks_unpinned[oldest->size_class]++;
    }
    ru_unlock(&lock);
    if (!oldest)
      return;
    ru_device_unpin(oldest->memory);
    munmap(oldest->memory, oldest->bytes);
    free(oldest);
  }
}

ru_pinned ru_pinned_take(size_t bytes, bool receives) {
  size_t slot_bytes = 0;
  int size_class = class_of(bytes, receives, &slot_bytes);
  ru_lock(&lock);
  chunk *from = LIST_FIRST(&chunks_with_room[size_class]);
  ru_pinned taken = from ? take_slot(from) : (ru_pinned){0};
  ru_unlock(&lock);
  return taken;
}

ru_pinned ru_pinned_take_new(size_t bytes, bool receives, ru_device_error *error) {
  size_t slot_bytes = 0;
  int size_class = class_of(bytes, receives, &slot_bytes);
  chunk *from = make_chunk(size_class, slot_bytes, error);
  if (!from && idle_bytes > 0) {
    trim_to(0);
    from = make_chunk(size_class, slot_bytes, error);
  }
  if (!from)
    return (ru_pinned){0};
  ru_lock(&lock);
  LIST_INSERT_HEAD(&chunks_with_room[size_class], from, with_room);
  add_to_idle(from);
  if (chunks_unpinned[size_class] > 0) {
    chunks_unpinned[size_class]--;
    idle_limit = MIN(idle_limit + from->bytes, FIRST_IDLE_LIMIT + most_used_bytes);
  }
  ru_pinned taken = take_slot(from);
  ru_unlock(&lock);
  return taken;
}

void ru_pinned_return(ru_pinned memory) {
  chunk *to = memory.chunk;
  if (!to)
    return;
  ru_lock(&lock);
  if (!has_room(to))
    LIST_INSERT_HEAD(&chunks_with_room[to->size_class], to, with_room);
  to->free_slots[--to->slots_used] = (uint32_t)(memory.bytes - to->memory);
  if (to->slots_used == 0) {
    add_to_idle(to);
    used_bytes -= to->bytes;
  }
  ru_unlock(&lock);
}

bool ru_pinned_has_surplus(void) {
  return idle_bytes > idle_limit;
}

void ru_pinned_trim(void) {
  trim_to(idle_limit);
}
