#include "staging/transfer_table.h"

#include "staging/handle_hash.h"

#include <stdlib.h>

/* Even with 100,000 requests in flight, a bucket's list is short. */
enum { BITS = 14 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ru_transfer *buckets[1 << BITS];
static atomic_size_t entries;
static const ru_claim *unmarked; /* the one whose transfers do not name it, if there is one */

bool ru_table_is_empty(void) {
  return entries == 0;
}

/* The link that leads to the transfer, or the NULL at the end of its bucket. */
static ru_transfer **find(uint64_t key, const ru_claim *claim) {
  ru_transfer **link = &buckets[ru_hash_of_handle(key, BITS)];
  while (*link && ((*link)->key != key || (*link)->claim != claim))
    link = &(*link)->next;
  return link;
}

static ru_transfer *take(uint64_t key, const ru_claim *claim) {
  ru_transfer **link = find(key, claim);
  ru_transfer *found = *link;
  if (found) {
    *link = found->next;
    entries--;
  }
  return found;
}

/* Hands the transfers of these requests from one claim to another. Either may be NULL. */
static void mark(const ru_claim *requests, const ru_claim *from, const ru_claim *to) {
  for (int i = 0; i < requests->count; i++) {
    MPI_Request handle = requests->handles[i];
    ru_transfer *found = handle == MPI_REQUEST_NULL ? NULL : *find(ru_key_of_request(handle), from);
    if (found)
      found->claim = to;
  }
}

/* The table is as it was when the unmarked claim was made, so it is not too late to mark that. */
static void lock_for(const ru_claim *caller) {
  pthread_mutex_lock(&lock);
  if (unmarked && unmarked != caller) {
    mark(unmarked, NULL, unmarked);
    unmarked = NULL;
  }
}

void ru_table_put(ru_transfer *transfer, uint64_t key) {
  lock_for(NULL);
  ru_transfer *earlier = take(key, NULL);
  transfer->key = key;
  transfer->claim = NULL;
  transfer->next = NULL;
  *find(key, NULL) = transfer;
  entries++;
  pthread_mutex_unlock(&lock);
  ru_transfer_free(earlier);
}

ru_transfer *ru_table_take(uint64_t key) {
  lock_for(NULL);
  ru_transfer *found = take(key, NULL);
  pthread_mutex_unlock(&lock);
  return found;
}

void ru_table_cancel(MPI_Request request) {
  lock_for(NULL);
  ru_transfer *found = *find(ru_key_of_request(request), NULL);
  if (found)
    ru_early_cancel(&found->early);
  pthread_mutex_unlock(&lock);
}

static bool may_have_any(const MPI_Request *requests, int count) {
  enum { LONGEST_SHORT_LIST = 64 };
  bool is_found = count > LONGEST_SHORT_LIST;
  for (int i = 0; !is_found && i < count; i++)
    is_found = *find(ru_key_of_request(requests[i]), NULL) != NULL;
  return is_found;
}

bool ru_table_claim(ru_claim *claim, const MPI_Request *requests, int count, size_t more_bytes) {
  size_t bytes = (size_t)count * sizeof(MPI_Request);
  lock_for(NULL);
  bool is_needed = may_have_any(requests, count);
  if (is_needed && (claim->handles = malloc(bytes + more_bytes))) {
    memcpy((void *)claim->handles, (const void *)requests, bytes);
    claim->count = count;
    unmarked = claim;
  }
  pthread_mutex_unlock(&lock);
  return !is_needed || claim->handles;
}

void ru_table_release(ru_claim *claim) {
  if (claim->count == 0)
    return;
  lock_for(claim);
  if (!unmarked)
    mark(claim, claim, NULL);
  unmarked = NULL;
  pthread_mutex_unlock(&lock);
  claim->count = 0;
}

ru_transfer *ru_table_take_claimed(const ru_claim *claim, int index) {
  if (index < 0 || index >= claim->count || claim->handles[index] == MPI_REQUEST_NULL)
    return NULL;
  lock_for(claim);
  ru_transfer *found = take(ru_key_of_request(claim->handles[index]), unmarked ? NULL : claim);
  pthread_mutex_unlock(&lock);
  return found;
}
