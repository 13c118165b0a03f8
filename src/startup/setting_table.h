/* One row per setting: its words for people, and its place in runup_options. */
#pragma once

#include <runup/runup.h>
#include <stdbool.h>

typedef enum ru_setting_type {
  RU_SETTING_CHOICE, /* an enumeration */
  RU_SETTING_BITS,   /* a comma list of words, one bit each */
  RU_SETTING_SECONDS,
  RU_SETTING_MAP,
  RU_SETTING_VARIABLE_NAME
} ru_setting_type;

/* What happens when a rank's value differs from rank 0's. */
typedef enum ru_setting_scope {
  RU_SETTING_PER_RANK,
  RU_SETTING_FROM_RANK_0,
  RU_SETTING_MUST_MATCH /* acted on before MPI, so too late to mend */
} ru_setting_scope;

enum { RU_MAX_SETTINGS = 24, RU_MAX_WORDS = 6 };

typedef struct ru_setting {
  runup_setting about;
  ru_setting_type type;
  ru_setting_scope scope;
  size_t offset;
  const char *words[RU_MAX_WORDS]; /* by value, or by bit; a "default" value has none */
} ru_setting;

/* NULL outside the table. */
const ru_setting *ru_setting_at(int index);
