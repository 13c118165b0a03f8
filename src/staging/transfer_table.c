#include "staging/transfer_table.h"

#include "staging/handle_hash.h"

/* Even with 100,000 requests in flight, a bucket's list is short. */
enum { BITS = 14 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ru_transfer *buckets[1 << BITS];
static atomic_size_t entries;

bool ru_table_is_empty(void) {
  return entries == 0;
}

/* Puts `transfer`, which may be NULL, in place of what has this key, and returns that. */
static ru_transfer *exchange(uint64_t key, ru_transfer *transfer) {
  ru_transfer **link = &buckets[ru_hash_of_handle(key, BITS)];
  pthread_mutex_lock(&lock);
  while (*link && (*link)->key != key)
    link = &(*link)->next_in_table;
  ru_transfer *found = *link;
  ru_transfer *rest = found ? found->next_in_table : NULL;
  if (transfer)
    transfer->next_in_table = rest;
  *link = transfer ? transfer : rest;
  entries += (size_t)(transfer != NULL) - (found != NULL);
  pthread_mutex_unlock(&lock);
  return found;
}

void ru_table_put(ru_transfer *transfer, uint64_t key) {
  transfer->key = key;
  ru_transfer_free(exchange(key, transfer));
}

ru_transfer *ru_table_take(uint64_t key) {
  return exchange(key, NULL);
}
