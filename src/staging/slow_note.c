#include "staging/slow_note.h"

#include "base/system.h"
#include "check/remedies/remedy.h"
#include "staging/costs.h"
#include "staging/layer.h"
#include "staging/messages.h"
#include "staging/own_mpi.h"

#include <sys/param.h>

static _Atomic double began;

void ru_slow_note_start_clock(void) {
  atomic_compare_exchange_strong(&began, &(double){0}, ru_now());
}

static void append_call(const ru_call_cost *row, char seen[RU_SENTENCES_SIZE]) {
  ru_append(seen, RU_SENTENCES_SIZE, " In %s it took %.1f s, ", row->call, row->cost.seconds);
  if (row->cost.buffers == 0)
    ru_append(seen, RU_SENTENCES_SIZE, "to pin memory and read datatypes.");
  else if (row->cost.buffers == 1)
    ru_append(seen, RU_SENTENCES_SIZE, "for a buffer of %s.",
              ru_rounded_size(row->cost.bytes).text);
  else
    ru_append(seen, RU_SENTENCES_SIZE, "for %lld buffers of %s on average.",
              (long long)row->cost.buffers,
              ru_rounded_size(row->cost.bytes / row->cost.buffers).text);
}

/* Each of these prices is far above any GPU's. On a GPU with tiles, copies follow no kernels. */
static bool has_waited_for_kernels(ru_cost cost) {
  double explained =
      (1e-3 * (double)cost.waits) + (2e-5 * (double)cost.rows) + (1e-8 * (double)cost.bytes);
  return !ru_backend->tiles && cost.waiting > explained && cost.waiting > cost.seconds / 2;
}

static void append_ways_to_go_direct(char remedy[RU_SENTENCES_SIZE]) {
  if (ru_current_plan()->check.direct[RU_PLAIN_MEMORY]) {
    ru_append(remedy, RU_SENTENCES_SIZE,
              "%sMPI carries some of this job's device buffers itself. "
              "The manual's page on staging says what the others need.",
              remedy[0] ? " " : "");
    return;
  }
  if (ru_has_world()) {
    ru_own_mpi mpi = ru_find_own_mpi();
    ru_evidence evidence = ru_gather_evidence(&mpi.library);
    evidence.claim = mpi.claim;
    ru_append_remedies(&evidence, &(ru_failure){RUNUP_MEMORY_PLAIN, .path = RU_PATH_SELF}, remedy,
                       RU_SENTENCES_SIZE);
  }
  ru_append(remedy, RU_SENTENCES_SIZE,
            "%s`runup doctor` tells whether MPI carries device buffers, so that the program can do "
            "without staging.",
            remedy[0] ? " " : "");
}

void ru_slow_note_print(void) {
  enum { MOST_CALLS = 3 };
  const ru_call_cost *rows = ru_costs_sorted();
  double elapsed = ru_now() - began;
  double staging = ru_costs_total().seconds;
  if (staging <= 1 || staging <= elapsed / 10)
    return;
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE] = "";
  /* Threads can stage at the same time, so their sum can exceed the whole. */
  RU_FORMAT(seen, "Staging took %.0f%% of the %.1f s since MPI started.",
            100 * MIN(staging / elapsed, 1), elapsed);
  for (int i = 0; i < MOST_CALLS && rows[i].call && (i == 0 || rows[i].cost.seconds > staging / 20);
       i++)
    append_call(&rows[i], seen);
  if (has_waited_for_kernels(rows->cost))
    RU_FORMAT(remedy,
              "These sizes do not explain that time, so the copies have probably waited for "
              "kernels on the legacy default stream. Launch those on another stream.");
  else if (rows->is_small && rows->cost.buffers > 0)
    RU_FORMAT(remedy,
              "Each small message waits for the GPU. Let kernels pack such messages straight into "
              "pinned host memory, which runup::comm_view and runup_buffer give.");
  append_ways_to_go_direct(remedy);
  ru_print_slow_staging(seen, remedy);
}
