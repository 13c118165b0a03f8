#include "staging/transfer_table.h"

#include "staging/handle_hash.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { FIRST_BITS = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ru_transfer *first_buckets[1 << FIRST_BITS];
static ru_transfer **buckets = first_buckets;
static int bits = FIRST_BITS;
static atomic_size_t entries;

bool ru_table_is_empty(void) {
  return entries == 0;
}

static void insert(ru_transfer *transfer) {
  ru_transfer **bucket = &buckets[ru_hash_of_handle(transfer->key, bits)];
  transfer->next_in_table = *bucket;
  *bucket = transfer;
}

static ru_transfer *take(uint64_t key) {
  ru_transfer **link = &buckets[ru_hash_of_handle(key, bits)];
  while (*link && (*link)->key != key)
    link = &(*link)->next_in_table;
  ru_transfer *found = *link;
  if (found)
    *link = found->next_in_table;
  return found;
}

/* Without memory the lists only get longer. */
static void grow(void) {
  size_t old_count = (size_t)1 << bits;
  ru_transfer **old = buckets;
  ru_transfer **larger = calloc(2 * old_count, sizeof(ru_transfer *));
  if (!larger)
    return;
  buckets = larger;
  bits++;
  for (size_t i = 0; i < old_count; i++)
    while (old[i]) {
      ru_transfer *moved = old[i];
      old[i] = moved->next_in_table;
      insert(moved);
    }
  if (old != first_buckets)
    free((void *)old);
}

void ru_table_put(ru_transfer *transfer, uint64_t key) {
  transfer->key = key;
  pthread_mutex_lock(&lock);
  ru_transfer *finished = take(key);
  if (!finished && ++entries > (size_t)1 << bits)
    grow();
  insert(transfer);
  pthread_mutex_unlock(&lock);
  ru_transfer_free(finished);
}

ru_transfer *ru_table_take(uint64_t key) {
  pthread_mutex_lock(&lock);
  ru_transfer *found = take(key);
  if (found)
    entries--;
  pthread_mutex_unlock(&lock);
  return found;
}
