/* Nothing is ever unpinned, since that waits for all of the device's kernels. Sizes are therefore
 * rounded up to a power of two, so that messages which grow leave few sizes behind. */
#include "staging/memory/host_pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

/* A buffer of class n has 2^n bytes. Small ones are pinned many at a time. */
enum { SMALLEST_CLASS = 6, LARGEST_CLASS = 30, LEAST_CHUNK_BYTES = 256 << 10 };

/* The last bytes of the limit are kept for small messages, which gain most from pinning. */
enum { RESERVE = 64 << 20, LARGEST_SMALL = 1 << 20 };

typedef struct chunk {
  struct chunk *next;
  size_t bytes;
  int device;
  ru_host_buffer buffers[];
} chunk;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ru_host_buffer *idle[LARGEST_CLASS + 1];
static chunk *chunks;
static size_t room = ((size_t)1 << LARGEST_CLASS) + RESERVE; /* how much more may be pinned */
static size_t refused = SIZE_MAX; /* failing is slow too, so only less is tried again */

/* One more than the largest if there is none. */
static int class_of(size_t bytes) {
  int size_class = SMALLEST_CLASS;
  while (size_class <= LARGEST_CLASS && bytes > (size_t)1 << size_class)
    size_class++;
  return size_class;
}

static ru_host_buffer *take_idle(int smallest, int largest) {
  ru_host_buffer *taken = NULL;
  for (int size_class = smallest; !taken && size_class <= MIN(largest, LARGEST_CLASS); size_class++)
    if ((taken = idle[size_class]))
      idle[size_class] = taken->next;
  return taken;
}

static void make_idle(ru_host_buffer *buffer) {
  buffer->next = idle[buffer->size_class];
  idle[buffer->size_class] = buffer;
}

/* The memory is the process's own and only registered, so it outlives a reset of the device. */
static void pin_chunk(int size_class, const ru_device_scope *scope) {
  size_t bytes = MAX((size_t)1 << size_class, (size_t)LEAST_CHUNK_BYTES);
  size_t count = bytes >> size_class;
  if (bytes + (bytes > LARGEST_SMALL ? RESERVE : 0) > room || bytes >= refused)
    return;
  chunk *made = malloc(sizeof *made + (count * sizeof *made->buffers));
  char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (made && memory != MAP_FAILED && ru_device_pin(scope, memory, bytes)) {
    *made = (chunk){chunks, bytes, scope->device};
    chunks = made;
    room -= bytes;
    while (count-- > 0) {
      made->buffers[count] =
          (ru_host_buffer){memory + (count << size_class), size_class, .next = NULL};
      make_idle(&made->buffers[count]);
    }
    return;
  }
  refused = bytes;
  if (memory != MAP_FAILED)
    munmap(memory, bytes);
  free(made);
}

ru_host_buffer *ru_pool_take_idle(size_t bytes) {
  int size_class = class_of(bytes);
  pthread_mutex_lock(&lock);
  ru_host_buffer *taken = take_idle(size_class, size_class);
  pthread_mutex_unlock(&lock);
  return taken;
}

ru_host_buffer *ru_pool_take_new(size_t bytes, const ru_device_scope *scope) {
  enum { ALIGNMENT = 1 << SMALLEST_CLASS };
  ru_host_buffer *taken = NULL;
  if (scope) {
    pthread_mutex_lock(&lock);
    pin_chunk(class_of(bytes), scope);
    taken = take_idle(class_of(bytes), LARGEST_CLASS);
    pthread_mutex_unlock(&lock);
  }
  if (taken)
    return taken;
  /* Ordinary memory costs only the pages that are written. Its record has the first bytes. */
  size_t mapped = bytes + (2 * (size_t)ALIGNMENT);
  taken = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
               -1, 0);
  if (taken == MAP_FAILED)
    return NULL;
  *taken = (ru_host_buffer){(char *)taken + ALIGNMENT, -1, mapped, NULL};
  return taken;
}

void ru_pool_return(ru_host_buffer *buffer) {
  if (buffer && buffer->size_class < 0) {
    munmap(buffer, buffer->mapped);
  } else if (buffer) {
    pthread_mutex_lock(&lock);
    make_idle(buffer);
    pthread_mutex_unlock(&lock);
  }
}

void ru_pool_pin_again(const ru_device_scope *scope) {
  pthread_mutex_lock(&lock);
  for (const chunk *each = chunks; each; each = each->next)
    if (each->device == scope->device)
      (void)ru_device_pin(scope, each->buffers[0].bytes, each->bytes);
  pthread_mutex_unlock(&lock);
}
