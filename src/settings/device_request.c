#include "settings/device_request.h"

#include <string.h>

enum { FIRST_KOKKOS_WITH_VISIBLE_DEVICES = 30700 };

static const char *kokkos_flag_value(int argc, char *const *argv) {
  static const char flag[] = "--kokkos-device-id=";
  const char *value = NULL;
  for (int i = 1; argv && i < argc && argv[i]; i++)
    if (ru_starts_with(argv[i], flag))
      value = argv[i] + strlen(flag);
  return value;
}

static void take_kokkos_id(ru_device_request *request, const char *source, const char *text,
                           ru_findings *findings) {
  int id = 0;
  const ru_ordinals *allowed = &request->allowed;
  if (!ru_parse_count(ru_trim(text), &id) || (allowed->count > 0 && id >= allowed->count)) {
    ru_raise(findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR,
             "Give a device id from 0, which counts within KOKKOS_VISIBLE_DEVICES if that is set; "
             "or none, and runup will choose.",
             "%s is \"%.*s\", which is no device id.", source, RU_QUOTE(ru_trim(text)));
    return;
  }
  request->map.count = 1;
  request->map.at[0] = allowed->count > 0 ? allowed->at[id] : id;
  request->map_source = source;
  request->map_is_kokkos_id = true;
}

void ru_request_read(ru_device_request *request, const ru_settings *settings, ru_env env, int argc,
                     char *const *argv, int kokkos_version, ru_findings *findings) {
  bool map_from_environment = ru_env_value(env, "RUNUP_DEVICE_MAP") != NULL;
  request->map = settings->device_map;
  request->map_source = map_from_environment ? "RUNUP_DEVICE_MAP" : "the program's device map";
  request->map_is_kokkos_id = false;
  request->allowed.count = 0;

  const char *visible = ru_env_get(env, "KOKKOS_VISIBLE_DEVICES");
  if (visible && (kokkos_version == 0 || kokkos_version >= FIRST_KOKKOS_WITH_VISIBLE_DEVICES) &&
      !ru_parse_ordinals(visible, &request->allowed))
    ru_raise(findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR,
             "List device ordinals, such as 0,2, or unset it.",
             "KOKKOS_VISIBLE_DEVICES is \"%.*s\", which is no list of devices.",
             RU_QUOTE(ru_trim(visible)));

  request->as_given = request->allowed;

  const char *flag = kokkos_flag_value(argc, argv);
  const char *variable = ru_env_value(env, "KOKKOS_DEVICE_ID");
  const char *exported = ru_env_get(env, RU_EXPORTED_ID_VARIABLE);
  if (variable && exported && strcmp(variable, exported) == 0)
    variable = NULL;
  if (flag)
    take_kokkos_id(request, "--kokkos-device-id", flag, findings);
  else if (variable && !map_from_environment)
    take_kokkos_id(request, "KOKKOS_DEVICE_ID", variable, findings);
}

/* A number that no device has stays past the last ordinal, so that it is reported. */
static void add_ordinals(ru_ordinals *list, int number, const ru_device *devices, int count) {
  int before = list->count;
  for (int ordinal = 0; ordinal < count && list->count < RU_COUNT(list->at); ordinal++)
    if (devices[ordinal].offload_index == number)
      list->at[list->count++] = ordinal;
  if (list->count == before && before < RU_COUNT(list->at))
    list->at[list->count++] = number < count ? count : number;
}

void ru_request_renumber(ru_device_request *request, const ru_device *devices, int count) {
  bool is_sure = false;
  for (int ordinal = 0; ordinal < count; ordinal++)
    is_sure = is_sure || devices[ordinal].offload_index >= 0;
  if (!is_sure)
    return; /* without any number that is sure, Kokkos's settings are taken as they are */
  request->allowed.count = 0;
  for (int i = 0; i < request->as_given.count; i++)
    add_ordinals(&request->allowed, request->as_given.at[i], devices, count);
  if (!request->map_is_kokkos_id)
    return;
  ru_ordinals named = {0};
  add_ordinals(&named, request->map.at[0], devices, count);
  request->map.at[0] = named.at[0];
}

static int place_in(const ru_ordinals *list, int number) {
  for (int id = 0; id < list->count; id++)
    if (list->at[id] == number)
      return id;
  return list->count > 0 ? -1 : number;
}

int ru_kokkos_id_of(const ru_device_request *request, int ordinal) {
  return place_in(&request->allowed, ordinal);
}

int ru_kokkos_id_of_number(const ru_device_request *request, int number) {
  return place_in(&request->as_given, number);
}
