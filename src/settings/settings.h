/* The options that a job runs with: the program's, overridden by RUNUP_* variables. */
#pragma once

#include "settings/table.h"

#include <runup/runup.h>

enum {
  RU_ALL_OPS = RUNUP_OPS_P2P | RUNUP_OPS_COLLECTIVES | RUNUP_OPS_NONBLOCKING_COLLECTIVES |
               RUNUP_OPS_ONE_SIDED
};

typedef struct ru_ordinals {
  int count;
  int at[RU_MAX_MAP_ENTRIES];
} ru_ordinals;

typedef struct ru_allocator {
  runup_allocator calls; /* allocate is NULL if there is none */
  char name[48];
} ru_allocator;

typedef struct ru_settings {
  runup_options options; /* with every default filled in; its strings and allocator are below */
  ru_ordinals device_map;
  char local_rank_var[64];
  char remedy[256];
  char architectures[512];
  ru_allocator allocator;
  bool program_requires_device_mpi; /* even if RUNUP_DEVICE_MPI overrides that */
  bool check_ops_from_environment;  /* then they also override those given to runup_check */
  bool has_device_count;            /* the user or the program has set devices_per_rank */
  bool hook_is_off;
  bool expects_no_gpu; /* a missing GPU is not worth a warning */
} ru_settings;

/* For the hook and staging, which read a few variables without starting runup. The second gives the
 * number of the word, which is 0 if the variable is not set, and -1 for a bad one. */
bool ru_setting_is(ru_env env, const char *name, const char *word);
int ru_setting_choice(ru_env env, const char *name);
double ru_timeout_setting(ru_env env);

/* The caller's options (or NULL) under the environment. A bad value is raised, and leaves the
 * default in place. */
void ru_settings_read(ru_settings *settings, const runup_options *options, ru_env env,
                      bool gpu_build, ru_findings *findings);

/* Takes another rank's value of the settings that steer collective work. It follows no pointer
 * there. A difference is a warning, unless `findings` is NULL. */
void ru_settings_follow(ru_settings *settings, const runup_options *first, int first_rank,
                        ru_findings *findings);

/* "3, 2,1". False if an entry is no ordinal, or there are too many. */
bool ru_parse_ordinals(const char *text, ru_ordinals *ordinals);

/* False if the caller's allocator is given and unusable. */
bool ru_allocator_read(ru_allocator *ours, const runup_allocator *theirs);
