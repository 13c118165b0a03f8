/* The device-buffer check. */
#pragma once

#include "startup/job.h"

typedef struct ru_check_request {
  bool in_init;
  bool deep;
  unsigned ops;           /* 0: as the settings say */
  ru_allocator allocator; /* if empty, as the settings say */
} ru_check_request;

/* Collective. Replaces the job's answers, and raises the findings that go with them. */
void ru_check_device_buffers(ru_job *job, const ru_check_request *request);
