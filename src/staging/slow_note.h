/* The note staging-slow. */
#pragma once

/* For when MPI has started. Only the first call counts. */
void ru_slow_note_start_clock(void);

/* For just before MPI ends. It prints only if staging has taken a large share of the time. */
void ru_slow_note_print(void);
