/* What tells this job's ranks on this node from every other process. */
#pragma once

#include "launcher/launcher.h"

#include <stdint.h>

/* The key for ru_meet, from the host name and the innermost launcher's name for the job. 0 if the
 * launcher gives none, or no trusted local rank and size: the ranks cannot meet then. */
uint64_t ru_meeting_key(ru_env env, const ru_launch *launch, const char *host);
