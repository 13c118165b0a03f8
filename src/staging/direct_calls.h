/* Whether MPI gets a call's device memory as it is. That is so only where the check has proven this
 * kind of call, this kind of memory, and this device and context. */
#pragma once

#include "staging/memory/buffer_location.h"

bool ru_goes_direct(const ru_buffer_call *call, const ru_buffer_location *send,
                    const ru_buffer_location *receive);

/* For a call that cannot be staged. It warns of memory that is not proven, and returns false for
 * memory that MPI is known to fail on. */
bool ru_admit_unstaged(const ru_buffer_call *call, const ru_buffer_location *send,
                       const ru_buffer_location *receive);
