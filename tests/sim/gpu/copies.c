/* Copies and fills. Real ones that end in device memory may return before the bytes have landed. */
#include "core.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct delayed {
  struct delayed *next;
  void *to;
  const void *from; /* device bytes, or `snapshot` */
  size_t size, rows, to_pitch, from_pitch;
  char snapshot[];
} delayed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static delayed *queue;
static delayed **queue_end = &queue;

static bool is_device(const void *pointer) {
  sim_allocation memory;
  return sim_lookup(pointer, &memory) && memory.kind != SIM_PINNED;
}

static bool fits(const void *pointer, size_t size) {
  sim_allocation memory;
  if (!sim_lookup(pointer, &memory))
    return pointer || size == 0;
  return size <= memory.size - (size_t)((const char *)pointer - memory.base);
}

static delayed *new_delayed(void *to, size_t size, size_t snapshot_size) {
  delayed *copy = malloc(sizeof *copy + snapshot_size);
  if (!copy)
    sim_die("out of memory", "delayed copy");
  *copy = (delayed){.to = sim_backing(to), .size = size, .rows = 1};
  copy->from = copy->snapshot;
  return copy;
}

static void enqueue(delayed *copy) {
  pthread_mutex_lock(&lock);
  *queue_end = copy;
  queue_end = &copy->next;
  pthread_mutex_unlock(&lock);
}

/* Copying a row of one double by a call of memmove would take longer than any program does. */
static void move_rows(const delayed *restrict copy) {
  for (size_t row = 0; row < copy->rows; row++) {
    char *to = (char *)copy->to + row * copy->to_pitch;
    const char *from = (const char *)copy->from + row * copy->from_pitch;
    if (copy->size == sizeof(double))
      memmove(to, from, sizeof(double));
    else
      memmove(to, from, copy->size);
  }
}

void sim_synchronize(void) {
  pthread_mutex_lock(&lock);
  while (queue) {
    delayed *copy = queue;
    queue = copy->next;
    move_rows(copy);
    free(copy);
  }
  queue_end = &queue;
  pthread_mutex_unlock(&lock);
}

int sim_copy_unordered(void *to, const void *from, size_t size) {
  if (!fits(to, size) || !fits(from, size))
    return SIM_INVALID_VALUE;
  if (size > 0)
    memmove(sim_backing(to), sim_backing(from), size);
  return SIM_OK;
}

int sim_copy(void *to, const void *from, size_t size) {
  int error = fits(to, size) && fits(from, size) ? sim_use_context() : SIM_INVALID_VALUE;
  if (error || size == 0)
    return error;
  if (!is_device(to) || !sim_delays_copies()) {
    sim_synchronize();
    return sim_copy_unordered(to, from, size);
  }
  bool from_device = is_device(from);
  delayed *copy = new_delayed(to, size, from_device ? 0 : size);
  if (from_device)
    copy->from = sim_backing(from);
  else
    memcpy(copy->snapshot, from, size);
  enqueue(copy);
  return SIM_OK;
}

int sim_queue_copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t size,
                   size_t rows) {
  enum { INVALID_PITCH = 12 };
  if (size == 0 || rows == 0)
    return SIM_OK;
  if (to_pitch < size || from_pitch < size)
    return INVALID_PITCH;
  bool fit = fits(to, (rows - 1) * to_pitch + size) && fits(from, (rows - 1) * from_pitch + size);
  int error = fit ? sim_use_context() : SIM_INVALID_VALUE;
  if (error)
    return error;
  sim_tally(SIM_QUEUED_COPIES, 1);
  sim_tally(SIM_QUEUED_BYTES, size * rows);
  if (!sim_lookup(to, NULL) || !sim_lookup(from, NULL)) { /* pageable memory */
    for (size_t row = 0; row < rows && !error; row++)
      error = sim_copy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, size);
    return error;
  }
  delayed *copy = new_delayed(to, size, 0);
  copy->from = sim_backing(from);
  copy->rows = rows;
  copy->to_pitch = to_pitch;
  copy->from_pitch = from_pitch;
  enqueue(copy);
  if (!sim_delays_copies())
    sim_synchronize();
  return SIM_OK;
}

int sim_fill(void *to, int value, size_t size) {
  int error = sim_lookup(to, NULL) && fits(to, size) ? sim_use_context() : SIM_INVALID_VALUE;
  if (error)
    return error;
  if (is_device(to) && sim_delays_copies()) {
    delayed *copy = new_delayed(to, size, size);
    memset(copy->snapshot, value, size);
    enqueue(copy);
  } else {
    memset(sim_backing(to), value, size);
  }
  return SIM_OK;
}
