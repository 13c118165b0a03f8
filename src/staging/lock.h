/* The locks of the layer's tables. Below MPI_THREAD_MULTIPLE the program keeps its calls apart
 * itself, and a lock would be a large part of what a small message costs. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

extern atomic_bool ru_calls_may_overlap;

/* The first is for when MPI may have started. The second is for a session, whose thread level
 * is its own. */
void ru_follow_thread_level(void);
void ru_always_lock(void);

static inline void ru_lock(pthread_mutex_t *lock) {
  if (ru_calls_may_overlap)
    pthread_mutex_lock(lock);
}

static inline void ru_unlock(pthread_mutex_t *lock) {
  if (ru_calls_may_overlap)
    pthread_mutex_unlock(lock);
}

/* For a count that is changed under a lock and read without. Returns the new value. */
static inline size_t ru_add_to_count(atomic_size_t *count, ptrdiff_t change) {
  size_t sum = *count + (size_t)change;
  atomic_store_explicit(count, sum, memory_order_release);
  return sum;
}
