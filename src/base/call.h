/* The latest call that a thread has made out of runup, so that the message about a hang or a crash
 * names the right library. */
#pragma once

typedef enum ru_callee {
  RU_CALLEE_LIBRARY, /* Kokkos, hwloc, OpenACC or OpenMP */
  RU_CALLEE_GPU,     /* its runtime */
  RU_CALLEE_PROGRAM, /* a callback */
  RU_CALLEE_RANKS    /* MPI or the meeting, either of which may be waiting for another rank */
} ru_callee;

typedef struct ru_call {
  const char *name;
  ru_callee callee;
  unsigned blocking_call_count; /* counts the starts and ends of calls that wait for other ranks */
} ru_call;

/* `name` must last for ever, as a literal does. */
void ru_note_call(ru_callee callee, const char *name);

/* The calling thread's record. Other threads and signal handlers may read it while that lives. */
const struct ru_call_record *ru_own_call_record(void);
ru_call ru_latest_call(const struct ru_call_record *record);
