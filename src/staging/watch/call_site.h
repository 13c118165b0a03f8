/* Where in the program the thread's MPI call is. */
#pragma once

#include "base/text.h"

typedef struct ru_call_site {
  bool is_new;   /* it has not been found before; only then does it have a place */
  ru_text place; /* "shift (./halo 0x12ab), called from step (./halo 0x1400)" */
} ru_call_site;

ru_call_site ru_find_call_site(void);
