/* What the wrappers need. generate.cmake writes them. */
#pragma once

#include "base/symbol.h"
#include "staging/buffer_call.h"
#include "staging/freed_requests.h"
#include "staging/layer.h"
#include "staging/request_call.h"
#include "staging/wrappers/call_kinds.h"

#include <runup/runup.h>

/* The following library's function of this name, or NULL. */
static inline ru_function ru_next_function(ru_function _Atomic *known, const char *name) {
  if (!*known)
    *known = ru_find_function(RTLD_NEXT, name);
  return *known;
}

static inline int ru_after_communicating(int code) {
  return ru_layer_result(code, ru_deliver_freed_receives(), (ru_error_target){0});
}
