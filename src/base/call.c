#include "base/call.h"

#include <stdatomic.h>

struct ru_call_record {
  const char *_Atomic name;
  _Atomic ru_callee callee;
  atomic_uint blocking_call_count;
};

static _Thread_local struct ru_call_record latest = {.name = "runup"};

void ru_note_call(ru_callee callee, const char *name) {
  if (callee == RU_CALLEE_RANKS || latest.callee == RU_CALLEE_RANKS)
    latest.blocking_call_count++;
  latest.name = name;
  latest.callee = callee;
}

const struct ru_call_record *ru_own_call_record(void) {
  return &latest;
}

ru_call ru_latest_call(const struct ru_call_record *record) {
  return (ru_call){record->name, record->callee, record->blocking_call_count};
}
