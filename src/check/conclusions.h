/* From the outcomes of a check to its verdict, its reason and its findings. */
#pragma once

#include "check/state.h"

/* Fills the verdict, reason and capabilities from the outcomes, and raises the findings. */
void ru_conclude_check(ru_run *run);
