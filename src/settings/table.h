/* One row per setting: its name, its values, its help, and its field in runup_options. */
#pragma once

#include "base/env.h"
#include "findings/findings.h"

typedef enum ru_setting_type {
  RU_SETTING_CHOICE, /* an enumeration */
  RU_SETTING_BITS,   /* a comma list of words, one bit each */
  RU_SETTING_SECONDS,
  RU_SETTING_DEVICE_COUNT,
  RU_SETTING_MAP,
  RU_SETTING_VARIABLE_NAME,
  RU_SETTING_HOOK /* it has no field, since it is for programs that do not call runup */
} ru_setting_type;

/* What happens when a rank's value differs from that of the first rank that does not abstain. */
typedef enum ru_setting_scope { RU_SETTING_PER_RANK, RU_SETTING_FROM_RANK_0 } ru_setting_scope;

enum { RU_MAX_WORDS = 6, RU_MAX_MAP_ENTRIES = 1024, RU_MAX_DEVICES_PER_RANK = 64 };

typedef struct ru_setting {
  runup_setting about;
  ru_setting_type type;
  ru_setting_scope scope;
  size_t offset;
  const char *words[RU_MAX_WORDS]; /* by value, or by bit; a "default" value has none */
} ru_setting;

/* NULL outside the table. */
const ru_setting *ru_setting_at(int index);
/* The table must have it. */
const ru_setting *ru_setting_named(const char *name);

const char *ru_thread_level_name(runup_thread_level level);
const char *ru_order_name(runup_order order);

/* Warns of every RUNUP_* variable that is no setting, with the nearest name that is. */
void ru_warn_of_unknown_settings(ru_env env, ru_findings *findings);
