/* The transfers of one check, in order. */
#pragma once

#include "check/state.h"

/* Collective over the ranks with a GPU. run->config must be this rank's. */
void ru_run_check(ru_run *run, const ru_check_input *in, const ru_check_request *request);
