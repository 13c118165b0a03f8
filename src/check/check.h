/* The device-buffer check, and the speed of the transfers that it has proven. */
#pragma once

#include "check/input.h"

/* Collective. It also raises the findings that go with the results. */
void ru_check_device_buffers(const ru_check_input *in, const ru_check_request *request,
                             ru_check_results *results);

/* Collective, after that. It may crash the job, and it adds to the results' reason. */
void ru_check_mixed_pairs(const ru_check_input *in, ru_check_results *results);

/* Collective. The figures are 0 if the job has no such route, or no GPU. */
runup_status ru_measure_route(const ru_check_input *in, const ru_check_results *results,
                              runup_route route, runup_speed *speed);

/* Collective. Both arrays are by route, and all ranks get rank 0's `earlier`. It raises
 * speed-collapsed, and improves `now` where it has measured again. */
void ru_compare_speeds(const ru_check_input *in, const ru_check_results *results,
                       runup_speed *earlier, runup_speed *now);

/* Collective. Gives the ranks without a GPU what the others have found. */
void ru_tell_host_ranks(const ru_check_input *in, void *record, size_t bytes);
