/* The calling thread's last error, which runup_last_error returns. */
#pragma once

#include "base/text.h"

#include <runup/runup.h>

/* Sets it, and returns `status`. */
runup_status ru_fail(runup_status status, const char *format, ...) RU_PRINTF(2, 3);

const char *ru_last_error(void);
