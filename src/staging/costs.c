#include "staging/costs.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_ROWS = 1024, LARGEST_SMALL = 64 << 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ru_call_cost rows[MOST_ROWS + 1];
static size_t row_count;

static _Atomic clockid_t clock_id = CLOCK_MONOTONIC_COARSE;

void ru_costs_use_exact_clock(void) {
  clock_id = CLOCK_MONOTONIC;
}

double ru_costs_clock(void) {
  struct timespec now;
  clock_gettime(clock_id, &now);
  return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

static void add(ru_cost *sum, ru_cost cost) {
  sum->buffers += cost.buffers;
  sum->bytes += cost.bytes;
  sum->rows += cost.rows;
  sum->waits += cost.waits;
  sum->seconds += cost.seconds;
  sum->waiting += cost.waiting;
}

/* A program makes few kinds of call, so the search is short. */
void ru_costs_add(const char *call, ru_cost cost) {
  bool is_small = cost.bytes <= cost.buffers * LARGEST_SMALL;
  pthread_mutex_lock(&lock);
  ru_call_cost *row = rows;
  while (row->call && (row->call != call || row->is_small != is_small))
    row++;
  if (!row->call && row_count < MOST_ROWS)
    rows[row_count++] = (ru_call_cost){call, .is_small = is_small};
  add(&row->cost, cost);
  pthread_mutex_unlock(&lock);
}

ru_cost ru_costs_total(void) {
  ru_cost total = {0};
  pthread_mutex_lock(&lock);
  for (const ru_call_cost *row = rows; row->call; row++)
    add(&total, row->cost);
  pthread_mutex_unlock(&lock);
  return total;
}

static int by_falling_time(const void *first, const void *second) {
  double difference =
      ((const ru_call_cost *)second)->cost.seconds - ((const ru_call_cost *)first)->cost.seconds;
  return (difference > 0) - (difference < 0);
}

const ru_call_cost *ru_costs_sorted(void) {
  pthread_mutex_lock(&lock);
  qsort(rows, row_count, sizeof *rows, by_falling_time);
  pthread_mutex_unlock(&lock);
  return rows;
}
