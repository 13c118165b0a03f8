#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[RU_MESSAGE_SIZE];

runup_status ru_fail(runup_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(last_error, sizeof last_error, format, arguments);
  va_end(arguments);
  return status;
}

const char *ru_last_error(void) {
  return last_error;
}
