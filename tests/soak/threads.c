/* Threads ask questions while the main one starts runup and checks again, under the watchdog. Each
 * answer must be whole. ThreadSanitizer makes this a test for races too. */
#include "expect.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { READERS = 3, CHECKS = 5 };

static atomic_bool stop;
static atomic_int torn, saw_start;

static bool is_whole(const runup_info *info) {
  bool whole = !info->started ||
               (info->self->device && info->results[0] && same(info->device_mpi_name, "works"));
  for (const runup_result *const *result = info->results; *result; result++)
    whole = whole && (*result)->verdict != RUNUP_BROKEN && !(*result)->cause[0];
  return whole;
}

static void *ask(void *unused) {
  for (bool last = false; !last; usleep(200)) {
    last = stop;
    const runup_info *info = runup_query();
    torn += !is_whole(info);
    if (!info->started)
      continue;
    torn += !runup_has(RUNUP_CAP_DEVICE_MPI) || runup_bind_thread() != RUNUP_OK ||
            runup_verdict_of(RUNUP_MEMORY_PLAIN, RUNUP_OP_P2P, RUNUP_ROUTE_SELF) != RUNUP_WORKS;
    saw_start += last;
  }
  return unused;
}

int main(void) {
  pthread_t readers[READERS];
  for (int i = 0; i < READERS; i++)
    EXPECT(pthread_create(&readers[i], NULL, ask, NULL) == 0);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  for (int i = 0; i < CHECKS; i++)
    EXPECT(runup_check(NULL) == RUNUP_OK);
  stop = true;
  for (int i = 0; i < READERS; i++)
    pthread_join(readers[i], NULL);
  EXPECT(torn == 0 && saw_start == READERS);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
