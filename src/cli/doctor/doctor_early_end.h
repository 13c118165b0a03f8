/* What doctor's report says if the job ends early. unfinished_report.h sees to its printing. */
#pragma once

#include "cli/doctor/doctor_text.h"
#include "findings/event.h"

/* The first lines, which name the step that is about to begin, and the advice for a death in it. */
void keep_last_step(const ru_event *event);

/* The rest, as JSON for a job of which only the environment is known. */
void keep_empty_report(json_t *environment);

/* The rest, from the report so far. */
void keep_report(const doctor_report *report, bool verbose);
