/* What staging tells the user. Each prints its finding at most once in a process. */
#pragma once

#include "base/text.h"
#include "staging/types.h"

/* In a program with sessions alone, the launcher's. */
int ru_world_rank(void);

/* It drops the digits that would keep the size from a larger unit. */
ru_text ru_rounded_size(int64_t bytes);

/* It prints nothing for an empty error, and returns the code. */
int ru_report_staging_error(const char *call, const ru_staging_error *error);
void ru_print_unstaged_call(const char *call, bool is_refused);
void ru_print_untried_memory(const char *call, bool is_from_pool);
void ru_print_slow_staging(const char *seen, const char *remedy);
void ru_print_endless_kernel(const char *call);
void ru_print_bad_setting(const char *name);
void ru_print_wrong_link_order(void);

/* This one prints once on a node for each place in the program. */
void ru_print_race(const char *call, const char *seen, const char *remedy, const char *place);
