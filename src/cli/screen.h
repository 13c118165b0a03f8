/* Text for a terminal or a job's log. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum { SCREEN_COLUMNS = 100 };

/* Prints each line of the text after so many blanks, broken between words. The rest of a broken
 * line starts at `hanging`, or two columns further in if that is 0. Control characters become '?'.
 */
void print_hanging(FILE *stream, int indent, int hanging, const char *text);

static inline void print_wrapped(FILE *stream, int indent, const char *text) {
  print_hanging(stream, indent, 0, text);
}

/* Open MPI gives each rank a terminal on stdout even in a batch job, so this looks at stderr too.
 */
bool is_watched_by_a_person(void);

/* The same, unless NO_COLOR is set or the terminal has none. */
bool wants_colour(void);
