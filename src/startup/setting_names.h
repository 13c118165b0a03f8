/* Misspelt settings. */
#pragma once

#include "report/findings.h"
#include "util/env.h"

/* Warns of every RUNUP_* variable that is no setting, with the nearest name that is. */
void ru_warn_of_unknown_settings(ru_env env, ru_findings *findings);
