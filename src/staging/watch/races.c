#include "staging/watch/races.h"

#include "check/mpi_library.h"
#include "settings/settings.h"
#include "staging/handle_hash.h"
#include "staging/messages.h"
#include "staging/watch/call_site.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

enum { SEND, RECEIVE };

static atomic_llong checks, races;
static atomic_bool has_given_up;

void ru_race_check_prepare(ru_race_check *check, const ru_buffer_call *call,
                           const ru_buffer_use uses[2], const ru_buffer_location at[2],
                           bool is_staged) {
  /* Open MPI's ob1 copies on blocking streams, as staging does. UCX uses nonblocking ones. */
  check->follows_legacy_stream = is_staged || ru_open_mpi_selected("ob1");
  for (int side = SEND; side <= RECEIVE && !has_given_up; side++) {
    if (!ru_is_on_device(&at[side]))
      continue;
    ru_buffer_use read = uses[side];
    read.access = read.access ? RU_IS_READ : 0;
    read.own_access = read.own_access ? RU_IS_READ : 0;
    read.count = read.is_packed ? read.data_bytes : read.count;
    read.keeps_type = false;
    ru_copies copies = {0};
    ru_staged_buffer *buffer = &check->sides[side];
    bool is_ready = ru_mirror_buffer(buffer, call, &read, &at[side], &copies);
    buffer->may_be_short = true;
    if (!ru_copies_wait(&copies) || !is_ready) {
      ru_staged_buffer_free(buffer);
      *buffer = (ru_staged_buffer){0};
    }
  }
}

void ru_race_check_free(ru_race_check *check) {
  ru_staged_buffer_free(&check->sides[SEND]);
  ru_staged_buffer_free(&check->sides[RECEIVE]);
}

/* ---- Waiting for a device that may never finish ---- */

static void *wait_in_thread(void *memory) {
  ru_device_scope scope;
  ru_device_error ignored;
  if (ru_device_enter(memory, &scope, &ignored)) {
    ru_device_wait_for_all(&scope);
    ru_device_leave(&scope);
  }
  free(memory);
  return NULL;
}

static void wait_for_device(const char *call, const ru_pointer_info *memory) {
  ru_pointer_info *own = has_given_up ? NULL : malloc(sizeof *own);
  pthread_t thread;
  if (!own ||
      pthread_create(&thread, NULL, wait_in_thread, memcpy(own, memory, sizeof *own)) != 0) {
    free(own);
    return;
  }
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += (time_t)(ru_timeout_setting(ru_environ()) + 0.999);
  if (pthread_timedjoin_np(thread, NULL, &deadline) != ETIMEDOUT)
    return;
  pthread_detach(thread);
  if (!atomic_exchange(&has_given_up, true))
    ru_print_endless_kernel(call);
}

/* ---- Checks that would hide the race of a later call ----
 *
 * A step often launches its kernels and then makes many calls. The first call's wait would end
 * those kernels every time. So calls whose buffers have often been clean are left out in runs of a
 * drawn length, and sooner or later each call is the first to be checked in its step. */

enum { HISTORY_BITS = 12, CLEAN_CHECKS = 16 };

static pthread_mutex_t history_lock = PTHREAD_MUTEX_INITIALIZER;
static int clean_buffers;

static unsigned char *history_of(const ru_staged_buffer *buffer) {
  static unsigned char clean_checks[1 << HISTORY_BITS];
  return &clean_checks[ru_hash_of_handle(buffer->blocks[0].address, HISTORY_BITS)];
}

static void remember(const ru_staged_buffer *buffer, bool is_clean) {
  unsigned char *history = history_of(buffer);
  pthread_mutex_lock(&history_lock);
  clean_buffers -= *history == CLEAN_CHECKS;
  *history = is_clean ? MIN(*history + 1, CLEAN_CHECKS) : 0;
  clean_buffers += *history == CLEAN_CHECKS;
  pthread_mutex_unlock(&history_lock);
}

static bool is_left_out(const ru_race_check *list) {
  static unsigned seed;
  static int to_leave_out;
  int buffers = 0;
  int clean = 0;
  pthread_mutex_lock(&history_lock);
  for (const ru_race_check *each = list; each; each = each->next)
    for (int side = SEND; side <= RECEIVE; side++) {
      buffers += each->sides[side].host != NULL;
      clean += each->sides[side].host && *history_of(&each->sides[side]) == CLEAN_CHECKS;
    }
  bool is_trusted = clean > 0 && clean == buffers;
  bool leaves_out = is_trusted && to_leave_out > 0;
  int others = MAX(clean_buffers - clean, 0);
  if (is_trusted)
    to_leave_out = leaves_out ? to_leave_out - 1 : others + (rand_r(&seed) % (others + 1));
  pthread_mutex_unlock(&history_lock);
  return leaves_out;
}

/* ---- The comparison ---- */

static void note_bytes(ru_staged_buffer *buffer, bool follows_legacy_stream) {
  ru_copies copies = {.scope.stream.is_nonblocking = !follows_legacy_stream};
  bool is_read = ru_copy_to_host(buffer, &copies);
  if (ru_copies_wait(&copies) && is_read && (buffer->before = malloc((size_t)buffer->bytes + 1)))
    memcpy(buffer->before, buffer->host->bytes, (size_t)buffer->bytes);
}

static int64_t count_changes(ru_staged_buffer *buffer) {
  ru_copies copies = {0};
  int64_t changes = 0;
  bool is_read = ru_copy_to_host(buffer, &copies);
  if (ru_copies_wait(&copies) && is_read &&
      memcmp(buffer->before, buffer->host->bytes, (size_t)buffer->bytes) != 0)
    for (int64_t at = 0; at < buffer->bytes; at++)
      changes += buffer->before[at] != buffer->host->bytes[at];
  free(buffer->before);
  buffer->before = NULL;
  return changes;
}

static void report(const char *call, int side, int64_t changes, int64_t bytes) {
  ru_call_site site = ru_find_call_site();
  if (!site.is_new)
    return;
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(seen,
            "The GPU was still writing the %sbuffer of %s: %lld of its %lld bytes changed during a "
            "wait for the device. The call is in %s.",
            side == SEND ? "send " : "", call, (long long)changes, (long long)bytes,
            site.place.text);
  RU_FORMAT(remedy,
            "Before the call, wait for the kernel or copy that writes the buffer: with %s, or "
            "with Kokkos::fence. `addr2line -e FILE ADDRESS` gives the line.",
            ru_device_how_to_wait);
  ru_print_race(call, seen, remedy, site.place.text);
}

static void compare(const char *call, int side, ru_staged_buffer *buffer) {
  int64_t changes = count_changes(buffer);
  remember(buffer, changes == 0);
  checks++;
  races += changes > 0;
  if (changes > 0)
    report(call, side, changes, buffer->bytes);
}

/* All buffers are read before the first wait, which would hide a race on the others. */
void ru_race_check_run(const char *call, ru_race_check *list) {
  if (has_given_up || is_left_out(list))
    return;
  for (ru_race_check *each = list; each; each = each->next)
    for (int side = SEND; side <= RECEIVE; side++)
      if (each->sides[side].host)
        note_bytes(&each->sides[side], each->follows_legacy_stream);
  const ru_pointer_info *idle = NULL;
  for (ru_race_check *each = list; each; each = each->next)
    for (int side = SEND; side <= RECEIVE; side++) {
      ru_staged_buffer *buffer = &each->sides[side];
      const ru_pointer_info *memory = &buffer->location.memory;
      if (!buffer->before)
        continue;
      if (!idle || idle->device != memory->device || idle->context != memory->context)
        wait_for_device(call, memory);
      idle = memory;
      compare(call, side, buffer);
    }
}

ru_text ru_race_verdict(void) {
  ru_text line;
  RU_FORMAT(line.text, "Races: %lld of the %lld device buffers that were checked%s",
            (long long)races, (long long)checks,
            has_given_up ? ", until the GPU did not finish" : "");
  return line;
}
