/* What staging tells the user. Each prints its finding at most once in a process. */
#pragma once

#include "staging/types.h"

/* It prints nothing for an empty error, and returns the code. */
int ru_report_staging_error(const char *call, const ru_staging_error *error);
void ru_print_unstaged_call(const char *call, bool is_refused);
void ru_print_untried_memory(const char *call, bool is_from_pool);
void ru_print_slow_staging(const char *seen, const char *remedy);
void ru_print_wrong_link_order(void);
