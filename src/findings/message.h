/* A finding as users read it. */
#pragma once

#include "base/text.h"

#include <runup/runup.h>

/* How a message starts. Its id and a bracket follow, which triage reads from a dying rank. */
#define RU_MESSAGE_START(severity) "runup: " severity " ["

/* It has no final newline. */
void ru_write_finding(const runup_finding *finding, ru_long_text *message);

static inline ru_long_text ru_finding_message(const runup_finding *finding) {
  ru_long_text message;
  ru_write_finding(finding, &message);
  return message;
}
