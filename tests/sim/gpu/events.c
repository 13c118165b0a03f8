#include "core.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sim_event *events;
static int count, capacity;

int sim_log(const char *name, int device) {
  pthread_mutex_lock(&lock);
  if (count == capacity) {
    capacity = 2 * capacity + 64;
    sim_event *grown = realloc(events, (size_t)capacity * sizeof *events);
    if (!grown)
      sim_die("out of memory", "event log");
    events = grown;
  }
  int position = count++;
  events[position] = (sim_event){name, device};
  pthread_mutex_unlock(&lock);
  if (sim_number("SIM_LOG", 0))
    fprintf(stderr, "sim[%d]: %s %d\n", (int)getpid(), name, device);
  return position;
}

void sim_mark(const char *name) {
  int device = sim_current_device();
  sim_log(name, sim_has_context(device) ? device : -1);
}

int sim_event_count(void) {
  pthread_mutex_lock(&lock);
  int result = count;
  pthread_mutex_unlock(&lock);
  return result;
}

sim_event sim_event_at(int index) {
  pthread_mutex_lock(&lock);
  sim_event event = index >= 0 && index < count ? events[index] : (sim_event){"", -1};
  pthread_mutex_unlock(&lock);
  return event;
}

static bool matches(int index, const char *name, int device) {
  sim_event event = sim_event_at(index);
  return strcmp(event.name, name) == 0 && (device == SIM_ANY_DEVICE || device == event.device);
}

int sim_find(const char *name, int device) {
  for (int i = 0, end = sim_event_count(); i < end; i++)
    if (matches(i, name, device))
      return i;
  return -1;
}

int sim_count(const char *name, int device) {
  int found = 0;
  for (int i = 0, end = sim_event_count(); i < end; i++)
    found += matches(i, name, device);
  return found;
}

bool sim_before(const char *earlier, const char *later) {
  int first = sim_find(earlier, SIM_ANY_DEVICE);
  return first >= 0 && first < sim_find(later, SIM_ANY_DEVICE);
}

static atomic_size_t totals[SIM_COUNTERS];

void sim_tally(sim_counter counter, size_t amount) {
  totals[counter] += amount;
}

size_t sim_total(sim_counter counter) {
  return totals[counter];
}
