#include "staging/watch/summary.h"

#include "settings/settings.h"
#include "staging/costs.h"
#include "staging/messages.h"
#include "staging/own_mpi.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- Counting ---- */

typedef struct row {
  const char *call;
  ru_memory_kind kind;
  bool is_staged;
  int64_t calls, bytes;
} row;

enum { MOST_ROWS = 2048, MOST_DEVICES = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static row rows[MOST_ROWS + 1];
static int row_count;
static bool has_buffers[MOST_DEVICES];

static row *row_for(const char *call, const ru_watched_buffer *buffer) {
  row *found = rows;
  while (found->call && (found->call != call || found->kind != buffer->memory.kind ||
                         found->is_staged != buffer->is_staged))
    found++;
  if (!found->call && row_count < MOST_ROWS)
    rows[row_count++] = (row){call, buffer->memory.kind, buffer->is_staged, 0, 0};
  return found;
}

void ru_summary_count(const char *call, const ru_watched_buffer *buffers, int count) {
  const row *previous = rows + MOST_ROWS; /* which is never shown */
  pthread_mutex_lock(&lock);
  for (const ru_watched_buffer *each = buffers; each < buffers + count; each++) {
    if (!each->has_data)
      continue;
    row *own = row_for(call, each);
    own->calls += own != previous;
    own->bytes += each->bytes;
    previous = own;
    if (each->memory.kind != RU_HOST_MEMORY && (unsigned)each->memory.device < MOST_DEVICES)
      has_buffers[each->memory.device] = true;
  }
  pthread_mutex_unlock(&lock);
}

/* ---- The screen. It is written in one piece, so that those of two ranks do not mix. ---- */

static char screen[8192];

static void append_mpi(void) {
  ru_own_mpi mpi = ru_find_own_mpi();
  static const char *const claims[] = {[RUNUP_CLAIM_NONE] = "makes no claim of",
                                       [RUNUP_CLAIM_NO] = "claims no",
                                       [RUNUP_CLAIM_YES] = "claims"};
  RU_APPEND(screen, "  MPI: %s %s, which %s %s support\n       %s\n", mpi.library.name,
            mpi.library.version, claims[mpi.claim], ru_backend->runtime,
            ru_printable(mpi.path).text);
}

static void append_devices(void) {
  enum { MOST_NAMED = 2 };
  int count = 0;
  for (int ordinal = 0; ordinal < MOST_DEVICES; ordinal++) {
    ru_device device = {0};
    ru_device_error ignored;
    if (!has_buffers[ordinal] || ++count > MOST_NAMED)
      continue;
    RU_APPEND(screen, "  GPU: device %d", ordinal);
    if (ru_device_describe(ordinal, &device, &ignored))
      RU_APPEND(screen, ", %s at %s", ru_printable(device.name).text,
                ru_printable(device.pci).text);
    RU_APPEND(screen, "\n");
  }
  if (count > MOST_NAMED)
    RU_APPEND(screen, "       and %d more\n", count - MOST_NAMED);
  if (count == 0)
    RU_APPEND(screen, "  GPU: no call got memory of a GPU\n");
}

/* The GPU's memory comes first, and then the most bytes. */
static int by_interest(const void *first, const void *second) {
  const row *a = first;
  const row *b = second;
  int order = (a->kind == RU_HOST_MEMORY) - (b->kind == RU_HOST_MEMORY);
  return order ? order : (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void append_calls(void) {
  enum { MOST_SHOWN = 10 };
  static const char *const kinds[] = {[RU_HOST_MEMORY] = "host",
                                      [RU_PLAIN_MEMORY] = "device",
                                      [RU_POOL_MEMORY] = "pool",
                                      [RU_MANAGED_MEMORY] = "managed",
                                      [RU_MAPPED_MEMORY] = "mapped"};
  qsort(rows, (size_t)row_count, sizeof *rows, by_interest);
  if (row_count > 0)
    RU_APPEND(screen, "  %-30s %-8s %-6s %12s %10s\n", "Call", "Memory", "Way", "Times", "Bytes");
  int on_host = 0;
  for (int i = 0; i < row_count; i++)
    if (i < MOST_SHOWN)
      RU_APPEND(screen, "  %-30s %-8s %-6s %12lld %10s\n", rows[i].call, kinds[rows[i].kind],
                rows[i].is_staged ? "staged" : "direct", (long long)rows[i].calls,
                rows[i].bytes ? ru_rounded_size(rows[i].bytes).text : "");
    else
      on_host += rows[i].kind == RU_HOST_MEMORY;
  if (row_count > MOST_SHOWN)
    RU_APPEND(screen, "  and %d more rows, of which %d have host memory\n", row_count - MOST_SHOWN,
              on_host);
}

static void append_cost(const char *where, bool is_for_large_buffers, ru_cost cost) {
  char name[64];
  RU_FORMAT(name, "%s%s", where, is_for_large_buffers ? ", large buffers" : "");
  RU_APPEND(screen, "  %-46s %12lld %10.4f\n", name, (long long)cost.waits, cost.seconds);
}

static void append_staging(void) {
  enum { MOST_SHOWN = 3 };
  const ru_call_cost *costs = ru_costs_sorted();
  if (!costs->call)
    return;
  RU_APPEND(screen, "  %-45s %13s %10s\n", "Staging's cost in", "Waits for GPU", "Seconds");
  for (const ru_call_cost *each = costs; each->call && each < costs + MOST_SHOWN; each++)
    append_cost(each->call, !each->is_small, each->cost);
  if (costs[1].call)
    append_cost("All calls", false, ru_costs_total());
}

void ru_summary_print(const char *last_line) {
  if (ru_world_rank() != 0 && !ru_setting_is(ru_environ(), "RUNUP_REPORT", "ranks"))
    return;
  pthread_mutex_lock(&lock);
  RU_FORMAT(screen, "runup: what rank %d has handed to MPI\n", ru_world_rank());
  append_mpi();
  append_devices();
  append_calls();
  append_staging();
  if (last_line)
    RU_APPEND(screen, "  %s\n", last_line);
  (void)fputs(screen, stderr);
  pthread_mutex_unlock(&lock);
}
