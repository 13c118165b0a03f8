#include "settings/settings.h"

#include "base/sized.h"
#include "settings/table.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* How likely the program is to need a GPU. As a subproject, cmake/RunupParent.cmake sets this from
 * what the parent project uses. */
enum { RU_GPU_NEEDED, RU_GPU_POSSIBLE, RU_GPU_UNLIKELY };
#ifndef RU_GPU_NEED
#define RU_GPU_NEED RU_GPU_NEEDED
#endif

enum { DEFAULT_TIMEOUT = 60, LONGEST_TIMEOUT = 86400 };

static void *field_of(ru_settings *settings, const ru_setting *setting) {
  return (char *)&settings->options + setting->offset;
}

bool ru_parse_ordinals(const char *text, ru_ordinals *ordinals) {
  ru_span item;
  for (ordinals->count = 0; ru_next_item(&text, &item); ordinals->count++) {
    if (ordinals->count == RU_MAX_MAP_ENTRIES ||
        !ru_parse_count(item, &ordinals->at[ordinals->count])) {
      ordinals->count = 0;
      return false;
    }
  }
  return true;
}

static bool parse_choice(const ru_setting *setting, ru_span text, unsigned *value) {
  for (unsigned i = 0; i < RU_MAX_WORDS; i++) {
    if (setting->words[i] && ru_span_is(text, setting->words[i])) {
      *value = i;
      return true;
    }
  }
  return false;
}

static bool parse_bits(const ru_setting *setting, const char *text, unsigned *value) {
  unsigned bits = 0;
  ru_span item;
  while (ru_next_item(&text, &item)) {
    unsigned bit = 0;
    if (!parse_choice(setting, item, &bit))
      return false;
    bits |= 1U << bit;
  }
  *value = bits;
  return true;
}

static bool is_timeout(double seconds) {
  return seconds > 0 && seconds <= LONGEST_TIMEOUT;
}

static bool parse_seconds(ru_span text, double *value) {
  /* The program's locale may have a decimal comma. */
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    return false;
  char *end = NULL;
  double seconds = strtod_l(text.start, &end, plain);
  freelocale(plain);
  if (end != text.start + text.length || !is_timeout(seconds))
    return false;
  *value = seconds;
  return true;
}

static bool parse_device_count(ru_span text, int *value) {
  int count = 0;
  if (!ru_parse_count(text, &count) || count < 1 || count > RU_MAX_DEVICES_PER_RANK)
    return false;
  *value = count;
  return true;
}

static bool parse_variable_name(ru_span text, ru_settings *settings) {
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  if (strspn(text.start, letters) != text.length || text.length >= sizeof settings->local_rank_var)
    return false;
  RU_FORMAT(settings->local_rank_var, "%.*s", (int)text.length, text.start);
  return true;
}

static bool parse(ru_settings *settings, const ru_setting *setting, const char *text) {
  switch (setting->type) {
  case RU_SETTING_CHOICE:
    return parse_choice(setting, ru_trim(text), field_of(settings, setting));
  case RU_SETTING_BITS:
    return parse_bits(setting, text, field_of(settings, setting));
  case RU_SETTING_SECONDS:
    return parse_seconds(ru_trim(text), field_of(settings, setting));
  case RU_SETTING_DEVICE_COUNT:
    return parse_device_count(ru_trim(text), field_of(settings, setting));
  case RU_SETTING_HOOK:
    return parse_choice(setting, ru_trim(text), &(unsigned){0});
  case RU_SETTING_MAP:
    return ru_parse_ordinals(text, &settings->device_map);
  default:
    return parse_variable_name(ru_trim(text), settings);
  }
}

static bool is_value_of(const ru_setting *setting, unsigned value) {
  if (setting->type == RU_SETTING_BITS)
    return value <= RU_ALL_OPS;
  if (setting->type == RU_SETTING_DEVICE_COUNT)
    return value <= RU_MAX_DEVICES_PER_RANK;
  return value == 0 || (value < RU_MAX_WORDS && setting->words[value]);
}

/* Checks the value that the program put in this field, and resets a bad one to the default. A
 * string is copied, and its pointer cleared, since the program may free it. */
static bool take_field(ru_settings *settings, const ru_setting *setting) {
  void *field = field_of(settings, setting);
  if (setting->type == RU_SETTING_SECONDS) {
    double *seconds = field;
    bool valid = *seconds == 0 || is_timeout(*seconds);
    *seconds = valid ? *seconds : 0;
    return valid;
  }
  if (setting->type != RU_SETTING_MAP && setting->type != RU_SETTING_VARIABLE_NAME) {
    unsigned *value = field;
    bool valid = is_value_of(setting, *value);
    *value = valid ? *value : 0;
    return valid;
  }
  const char *text = *(const char **)field;
  *(const char **)field = NULL;
  return ru_trim(text).length == 0 || parse(settings, setting, text);
}

static void read_setting(ru_settings *settings, const ru_setting *setting, ru_env env,
                         ru_findings *findings) {
  char remedy[160];
  RU_FORMAT(remedy, "%s takes: %s.", setting->about.name, setting->about.values);
  bool field_is_valid = setting->type == RU_SETTING_HOOK || take_field(settings, setting);
  const char *text = ru_env_value(env, setting->about.name);
  if (text && !parse(settings, setting, text))
    ru_raise(findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR, remedy,
             "%s is \"%.*s\", which is not one of its values.", setting->about.name,
             RU_QUOTE(ru_trim(text)));
  else if (!text && !field_is_valid)
    ru_raise(findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR, remedy,
             "The program gave a bad value for the option that matches %s.", setting->about.name);
}

bool ru_allocator_read(ru_allocator *ours, const runup_allocator *theirs) {
  bool valid = ru_read_sized(&ours->calls, sizeof ours->calls, theirs) &&
               (!theirs || (ours->calls.allocate && ours->calls.release));
  RU_FORMAT_PRINTABLE(ours->name, "%s",
                      ours->calls.name ? ours->calls.name : "the program's allocator");
  ours->calls.name = NULL;
  if (!valid)
    ours->calls.allocate = NULL;
  return valid;
}

static void take_program_fields(ru_settings *settings, ru_findings *findings) {
  runup_options *options = &settings->options;
  if (!ru_allocator_read(&settings->allocator, options->allocator))
    ru_raise(findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR,
             "Start from RUNUP_ALLOCATOR_INIT, and set both allocate and release.",
             "The program's allocator is incomplete.");
  if ((unsigned)options->required_thread_level > RUNUP_THREAD_MULTIPLE ||
      (unsigned)options->kokkos > RUNUP_KOKKOS_LEAVE) {
    ru_raise(findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR, "Use the constants of runup.h.",
             "The program gave a bad value for required_thread_level or kokkos.");
    options->required_thread_level = RUNUP_THREAD_DEFAULT;
  }
  if (options->reserved != 0 || options->reserved_2 != 0)
    ru_raise(findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR, "Start from RUNUP_OPTIONS_INIT.",
             "A reserved field of the program's options is not 0.");
  RU_FORMAT(settings->remedy, "%s", options->remedy ? options->remedy : "");
  options->remedy = NULL;
  /* A list that was cut short might lack the one entry that fits the GPU. */
  if (options->architectures && strlen(options->architectures) < sizeof settings->architectures)
    RU_FORMAT_PRINTABLE(settings->architectures, "%s", options->architectures);
  options->architectures = NULL;
  options->allocator = NULL;
}

static void fill_defaults(ru_settings *settings, bool gpu_build) {
  runup_options *options = &settings->options;
  const int need = RU_GPU_NEED;
  if (options->gpu == RUNUP_GPU_DEFAULT && gpu_build) {
    options->gpu = need == RU_GPU_NEEDED ? RUNUP_GPU_REQUIRE : RUNUP_GPU_OPTIONAL;
    settings->expects_no_gpu = need == RU_GPU_UNLIKELY;
  } else if (options->gpu == RUNUP_GPU_DEFAULT) {
    options->gpu = RUNUP_GPU_OFF;
  }
  if (options->thread_level == RUNUP_THREAD_DEFAULT)
    options->thread_level = RUNUP_THREAD_FUNNELED;
  if (options->thread_level < options->required_thread_level)
    options->thread_level = options->required_thread_level;
  if (options->timeout == 0)
    options->timeout = DEFAULT_TIMEOUT;
  if (options->devices_per_rank == 0)
    options->devices_per_rank = 1;
  options->check_ops |= RUNUP_OPS_P2P;
}

bool ru_setting_is(ru_env env, const char *name, const char *word) {
  return ru_span_is(ru_trim(ru_env_value(env, name)), word);
}

int ru_setting_choice(ru_env env, const char *name) {
  const char *text = ru_env_value(env, name);
  unsigned value = 0;
  return !text || parse_choice(ru_setting_named(name), ru_trim(text), &value) ? (int)value : -1;
}

double ru_timeout_setting(ru_env env) {
  const char *text = ru_env_value(env, "RUNUP_TIMEOUT");
  double seconds = DEFAULT_TIMEOUT;
  if (text)
    parse_seconds(ru_trim(text), &seconds);
  return seconds;
}

void ru_settings_read(ru_settings *settings, const runup_options *options, ru_env env,
                      bool gpu_build, ru_findings *findings) {
  memset(settings, 0, sizeof *settings);
  if (!ru_read_sized(&settings->options, sizeof settings->options, options))
    ru_raise(findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR,
             "Start from RUNUP_OPTIONS_INIT, and run with the runup that the program was built "
             "for, or a later one.",
             "The options have no valid size, or set a field that runup %s lacks.",
             RUNUP_VERSION_STRING);
  settings->program_requires_device_mpi = settings->options.device_mpi == RUNUP_DEVICE_MPI_REQUIRE;
  take_program_fields(settings, findings);
  for (int i = 0; ru_setting_at(i); i++)
    read_setting(settings, ru_setting_at(i), env, findings);
  settings->has_device_count = settings->options.devices_per_rank != 0;
  fill_defaults(settings, gpu_build);
  settings->check_ops_from_environment = ru_env_value(env, "RUNUP_CHECK_OPS") != NULL;
  settings->hook_is_off = ru_setting_is(env, "RUNUP_HOOK", "off");
  ru_warn_of_unknown_settings(env, findings);
}

static size_t size_of_value(const ru_setting *setting) {
  return setting->type == RU_SETTING_SECONDS ? sizeof(double) : sizeof(unsigned);
}

void ru_settings_follow(ru_settings *settings, const runup_options *first, int first_rank,
                        ru_findings *findings) {
  char names[256] = "";
  for (int i = 0; ru_setting_at(i); i++) {
    const ru_setting *setting = ru_setting_at(i);
    const char *theirs = (const char *)first + setting->offset;
    void *ours = field_of(settings, setting);
    if (setting->scope == RU_SETTING_PER_RANK || memcmp(ours, theirs, size_of_value(setting)) == 0)
      continue;
    RU_APPEND(names, "%s%s", names[0] ? ", " : "", setting->about.name);
    memcpy(ours, theirs, size_of_value(setting));
  }
  if (names[0] && findings)
    ru_raise(findings, RU_SETTINGS_DIFFER, RUNUP_SEVERITY_WARNING,
             "Give every rank the same settings. Open MPI's mpirun passes a variable to other "
             "nodes only with -x NAME.",
             "These settings differ from rank %d's: %s. All ranks use rank %d's.", first_rank,
             names, first_rank);
}
