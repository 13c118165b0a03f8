#include "staging/early_delivery.h"

#include <stdlib.h>
#include <sys/param.h>

/* Above this size, the passes over a receive's bytes would cost what its wait does. */
enum { LARGEST = 16 << 10 };

/* The bounds on what one call does for other receives. */
enum { MOST_RECEIVES = 256, MOST_BYTES = 512 << 10, MOST_MISSES = 16 };

/* ---- What MPI has written. Host memory has room for a whole number of patterns. ---- */

#define WORD UINT64_C(0x9e3779b97f4a7c15)
static const uint64_t pattern[] = {WORD, WORD, WORD, WORD, WORD, WORD, WORD, WORD};
enum { PATTERN_BYTES = sizeof pattern };

bool ru_message_has_begun(const ru_staged_buffer *buffer) {
  return memcmp(buffer->host->bytes, pattern, sizeof *pattern) != 0;
}

/* MPI writes nothing past a message's end, so the message is at least this long. */
static int64_t end_of_changes(const ru_staged_buffer *buffer) {
  const char *bytes = buffer->host->bytes;
  int64_t end = roundup(buffer->bytes, PATTERN_BYTES);
  while (end > 0 && memcmp(bytes + end - PATTERN_BYTES, pattern, PATTERN_BYTES) == 0)
    end -= PATTERN_BYTES;
  while (end > 0 && bytes[end - 1] == ((const char *)pattern)[(end - 1) % PATTERN_BYTES])
    end--;
  return MIN(end, buffer->bytes);
}

/* ---- The receives, in the order in which they were posted ---- */

TAILQ_HEAD(receive_list, ru_early_receive);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_copied = PTHREAD_COND_INITIALIZER;
static struct receive_list listed = TAILQ_HEAD_INITIALIZER(listed);
/* Where the last one has left the list, since its neighbours tend to arrive with it. NULL is the
 * list's end. */
static ru_early_receive *place;
static atomic_bool has_listed; /* a hint, which spares a lone receive the lock */

static void unlist(ru_early_receive *early) {
  place = TAILQ_NEXT(early, order);
  TAILQ_REMOVE(&listed, early, order);
  early->state = RU_NOT_LISTED;
  atomic_store_explicit(&has_listed, !TAILQ_EMPTY(&listed), memory_order_relaxed);
}

/* Its copy must be one that cannot fail by itself, since the error would go to another call. */
static bool can_go_early(const ru_staged_buffer *buffer) {
  const ru_staged_block *block = buffer->blocks;
  const ru_pointer_info *memory = &buffer->location.memory;
  return buffer->bytes > 0 && buffer->bytes <= LARGEST &&
         block->layout->packed_type == MPI_DATATYPE_NULL &&
         ru_allocation_holds(memory, block->address) &&
         ru_allocation_holds(memory, block->address + (uintptr_t)buffer->bytes - 1);
}

void ru_early_prepare(const ru_staged_buffer *buffer, ru_early_receive *early) {
  bool is_listed = early && can_go_early(buffer);
  if (is_listed)
    ru_early_withdraw(early, 0); /* a start that has failed leaves it listed */
  for (int64_t at = 0; at < (is_listed ? buffer->bytes : 1); at += PATTERN_BYTES)
    memcpy(buffer->host->bytes + at, pattern, PATTERN_BYTES);
  if (!is_listed)
    return;
  *early = (ru_early_receive){buffer, .state = RU_LISTED};
  pthread_mutex_lock(&lock);
  TAILQ_INSERT_TAIL(&listed, early, order);
  atomic_store_explicit(&has_listed, true, memory_order_relaxed);
  pthread_mutex_unlock(&lock);
}

void ru_early_cancel(ru_early_receive *early) {
  pthread_mutex_lock(&lock);
  if (early->state == RU_LISTED)
    unlist(early);
  pthread_mutex_unlock(&lock);
}

bool ru_early_withdraw(ru_early_receive *early, int64_t end) {
  if (!early->buffer)
    return false;
  pthread_mutex_lock(&lock);
  while (early->state == RU_BEING_COPIED)
    pthread_cond_wait(&has_copied, &lock);
  if (early->state == RU_LISTED)
    unlist(early);
  pthread_mutex_unlock(&lock);
  end = MIN(end, early->buffer->bytes);
  bool is_there = early->copied && end <= early->copied_bytes &&
                  memcmp(early->copied, early->buffer->host->bytes, (size_t)end) == 0;
  free(early->copied);
  *early = (ru_early_receive){0};
  return is_there;
}

/* ---- Delivering ---- */

typedef struct choice {
  struct receive_list receives;
  int64_t count, bytes;
} choice;

static ru_early_receive *before(ru_early_receive *early) {
  return early ? TAILQ_PREV(early, receive_list, order) : TAILQ_LAST(&listed, receive_list);
}

static void choose(choice *chosen, const ru_copies *copies, bool goes_forwards) {
  ru_early_receive *each = goes_forwards ? place : before(place);
  for (int misses = 0; each && misses < MOST_MISSES && chosen->count < MOST_RECEIVES &&
                       chosen->bytes < MOST_BYTES;) {
    ru_early_receive *next = goes_forwards ? TAILQ_NEXT(each, order) : before(each);
    if (ru_copies_share_context(copies, &each->buffer->location.memory) &&
        ru_message_has_begun(each->buffer)) {
      unlist(each);
      each->state = RU_BEING_COPIED;
      if (goes_forwards)
        TAILQ_INSERT_TAIL(&chosen->receives, each, order);
      else
        TAILQ_INSERT_HEAD(&chosen->receives, each, order);
      chosen->count++;
      chosen->bytes += each->buffer->bytes;
    } else {
      misses++;
    }
    each = next;
  }
}

/* MPI may still be writing. But it writes each byte once, so if the message turns out to equal the
 * bytes that were noted before the copy, the copy has read the same. */
static void note_and_copy(ru_early_receive *early, ru_copies *copies) {
  early->copied_bytes = end_of_changes(early->buffer);
  if (early->copied_bytes == 0 || !ru_is_still_allocated(&early->buffer->location) ||
      !(early->copied = malloc((size_t)early->copied_bytes)))
    return;
  memcpy(early->copied, early->buffer->host->bytes, (size_t)early->copied_bytes);
  ru_copy_to_buffer(early->buffer, early->copied_bytes, copies);
}

void ru_early_deliver(ru_copies *copies) {
  if (!atomic_load_explicit(&has_listed, memory_order_relaxed))
    return;
  choice chosen = {TAILQ_HEAD_INITIALIZER(chosen.receives), 0, 0};
  pthread_mutex_lock(&lock);
  choose(&chosen, copies, true);
  choose(&chosen, copies, false);
  pthread_mutex_unlock(&lock);
  if (chosen.count == 0)
    return;
  ru_early_receive *each = NULL;
  TAILQ_FOREACH(each, &chosen.receives, order) {
    note_and_copy(each, copies);
  }
  bool is_delivered = ru_copies_wait(copies);
  pthread_mutex_lock(&lock);
  TAILQ_FOREACH(each, &chosen.receives, order) {
    each->state = RU_NOT_LISTED;
    each->copied_bytes = is_delivered ? each->copied_bytes : 0;
  }
  pthread_cond_broadcast(&has_copied);
  pthread_mutex_unlock(&lock);
}
