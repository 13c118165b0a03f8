/* This rank's record, for queries and reports. */
#pragma once

#include "startup/job.h"

ru_rank_record ru_own_record(const ru_job *job);
/* The rank's device at this place in its list, after the first. */
ru_further_device ru_own_further_device(const ru_job *job, int place);
