/* The option that keeps a scheduler's jobs off some hosts. */
#pragma once

#include "base/env.h"
#include "findings/host_set.h"

/* PBS has no such option. */
typedef enum ru_scheduler { RU_NO_SCHEDULER, RU_SLURM, RU_LSF, RU_FLUX } ru_scheduler;

ru_scheduler ru_find_scheduler(ru_env env);

/* Appends a sentence, whole or not at all. There is none for a list that is cut short, or for names
 * that a shell would not take as they are. */
void ru_append_exclusion(ru_scheduler scheduler, const ru_host_set *hosts, char *text,
                         size_t capacity);
