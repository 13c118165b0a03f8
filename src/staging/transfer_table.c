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

static ru_transfer **link_to(uint64_t key) {
  ru_transfer **link = &buckets[ru_hash_of_handle(key, bits)];
  while (*link && (*link)->key != key)
    link = &(*link)->next;
  return link;
}

static void insert(ru_transfer *transfer) {
  transfer->next = NULL;
  *link_to(transfer->key) = transfer;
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
static void grow(void) {
  size_t old_count = (size_t)1 << bits;
  ru_transfer **old = buckets;
  ru_transfer **larger = calloc(4 * old_count, sizeof(ru_transfer *));
  if (!larger)
    return;
  buckets = larger;
  bits += 2;
  for (size_t i = 0; i < old_count; i++)
    while (old[i]) {
      ru_transfer *moved = old[i];
      old[i] = moved->next;
      insert(moved);
    }
  if (old != first_buckets)
    free((void *)old);
}

/* Returns the transfer that had this key, or NULL. */
static ru_transfer *replace(ru_transfer *transfer, uint64_t key) {
  transfer->key = key;
  ru_transfer *finished = take(key);
  if (ru_add_to_count(&entries, 1) > (size_t)1 << (bits - 1))
    grow();
  insert(transfer);
  return finished;
}

void ru_table_put(ru_transfer *transfer, uint64_t key) {
  ru_lock(&lock);
  ru_transfer *finished = replace(transfer, key);
  ru_unlock(&lock);
  ru_transfer_free(finished);
}

void ru_table_put_each(const MPI_Request *requests, int count, ru_transfer **transfers) {
  ru_lock(&lock);
  for (int i = 0; i < count; i++)
    if (transfers[i])
      transfers[i] = replace(transfers[i], ru_key_of_request(requests[i]));
  ru_unlock(&lock);
  for (int i = 0; i < count; i++)
    if (transfers[i])
      ru_transfer_free(transfers[i]);
}

ru_transfer *ru_table_take(uint64_t key) {
  ru_lock(&lock);
  ru_transfer *found = take(key);
  ru_unlock(&lock);
  return found;
}

bool ru_table_take_each(const MPI_Request *requests, int count, ru_transfer **transfers) {
  bool found = false;
  ru_lock(&lock);
  for (int i = 0; i < count; i++) {
    transfers[i] = take(ru_key_of_request(requests[i]));
    found = found || transfers[i];
  }
  ru_unlock(&lock);
  return found;
}
