#include "staging/transfer_table.h"

#include "staging/handle_hash.h"
#include "staging/lock.h"

#include <stdlib.h>

enum { FIRST_BITS = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ru_transfer *first_buckets[1 << FIRST_BITS];
static ru_transfer **buckets = first_buckets;
static int bits = FIRST_BITS;
static atomic_size_t entries;

/* A large table has left the cache by the time of the next call, and reading it at once would
 * double that call's cost. So the newest transfers wait here, and are inserted together. */
enum { MOST_NEWEST = 16 };
static ru_transfer *newest[MOST_NEWEST];
static int newest_count;
static ru_transfer *replaced; /* a list, to be freed once the lock is released */

/* A handle is an int in some MPI libraries, and a pointer in others. */
uint64_t ru_key_of_request(MPI_Request request) {
  return (uint64_t)(uintptr_t)request;
}

uint64_t ru_key_of_file(MPI_File file) {
  return (uint64_t)(uintptr_t)file ^ (UINT64_C(1) << 62);
}

bool ru_table_is_empty(void) {
  return entries == 0;
}

static ru_transfer **bucket_of(uint64_t key) {
  return &buckets[ru_hash_of_handle(key, bits)];
}

static ru_transfer **link_to(uint64_t key) {
  ru_transfer **link = bucket_of(key);
  while (*link && (*link)->key != key)
    link = &(*link)->next;
  return link;
}

static void insert(ru_transfer *transfer) {
  ru_transfer **link = link_to(transfer->key);
  ru_transfer *finished = *link;
  transfer->next = finished ? finished->next : NULL;
  *link = transfer;
  if (finished) {
    finished->next = replaced;
    replaced = finished;
    ru_add_to_count(&entries, -1);
  }
}

static ru_transfer *take(uint64_t key) {
  ru_transfer **link = link_to(key);
  ru_transfer *found = *link;
  if (found) {
    *link = found->next;
    ru_add_to_count(&entries, -1);
  }
  return found;
}

/* Without memory the lists only get longer. */
RU_NOT_INLINED static void grow(void) {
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
      old[i] = moved->next;
      insert(moved);
    }
  if (old != first_buckets)
    free((void *)old);
}

static void insert_newest(void) {
  if (entries > (size_t)1 << (bits - 1))
    grow();
  for (int i = 0; i < newest_count; i++)
    __builtin_prefetch(*bucket_of(newest[i]->key));
  for (int i = 0; i < newest_count; i++)
    insert(newest[i]);
  newest_count = 0;
}

static void put(ru_transfer *transfer, uint64_t key) {
  if (newest_count == MOST_NEWEST)
    insert_newest();
  transfer->key = key;
  newest[newest_count++] = transfer;
  ru_add_to_count(&entries, 1);
  __builtin_prefetch(bucket_of(key));
}

static void unlock_table(void) {
  ru_transfer *finished = replaced;
  replaced = NULL;
  ru_unlock(&lock);
  while (finished) {
    ru_transfer *next = finished->next;
    ru_transfer_free(finished);
    finished = next;
  }
}

void ru_table_put(ru_transfer *transfer, uint64_t key) {
  ru_lock(&lock);
  put(transfer, key);
  unlock_table();
}

void ru_table_put_each(const MPI_Request *requests, int count, ru_transfer *const *transfers) {
  ru_lock(&lock);
  for (int i = 0; i < count; i++)
    if (transfers[i])
      put(transfers[i], ru_key_of_request(requests[i]));
  unlock_table();
}

ru_transfer *ru_table_take(uint64_t key) {
  ru_lock(&lock);
  insert_newest();
  ru_transfer *found = take(key);
  unlock_table();
  return found;
}

bool ru_table_take_each(const MPI_Request *requests, int count, ru_transfer **transfers) {
  enum { AHEAD = 32 }; /* of the look-ups, buckets are fetched, and half as far, transfers */
  bool found = false;
  ru_lock(&lock);
  insert_newest();
  for (int i = 0; i < count; i++) {
    if (count - i > AHEAD) {
      __builtin_prefetch(bucket_of(ru_key_of_request(requests[i + AHEAD])));
      __builtin_prefetch(*bucket_of(ru_key_of_request(requests[i + (AHEAD / 2)])));
    }
    transfers[i] = take(ru_key_of_request(requests[i]));
    found = found || transfers[i];
  }
  unlock_table();
  return found;
}
