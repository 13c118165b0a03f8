/* Whether transfers have become far slower than they were in an earlier job. */
#pragma once

#include "base/text.h"

#include <runup/runup.h>

/* The second is the largest size that every check has tried. */
enum { RU_SMALL_TIMED_BYTES = 8, RU_LARGE_TIMED_BYTES = 2 << 20 };

/* Times the route into *speed, and is false if it could not. */
typedef bool (*ru_measure_fn)(void *context, runup_speed *speed);

/* If *now is far slower, this measures again and keeps the better of each figure. It describes the
 * worst collapse that is left, or gives "". */
ru_text ru_confirm_collapse(const runup_speed *earlier, runup_speed *now, ru_measure_fn measure,
                            void *context);
