#include "base/env.h"

#include "base/text.h"

#include <string.h>
#include <unistd.h>

ru_env ru_environ(void) {
  static const char *const empty[] = {NULL};
  return environ ? (ru_env)environ : empty;
}

const char *ru_env_get(ru_env env, const char *name) {
  if (!name)
    return NULL;
  size_t length = strlen(name);
  for (; *env; env++)
    if (strncmp(*env, name, length) == 0 && (*env)[length] == '=')
      return *env + length + 1;
  return NULL;
}

const char *ru_env_value(ru_env env, const char *name) {
  const char *value = ru_env_get(env, name);
  return ru_trim(value).length > 0 ? value : NULL;
}

int ru_env_count(ru_env env, const char *name) {
  int count = -1;
  ru_parse_count(ru_trim(ru_env_get(env, name)), &count);
  return count;
}

const char *ru_last_value_of(const char *name) {
  const char *value = NULL;
  size_t length = strlen(name);
  for (char **entry = environ; entry && *entry; entry++)
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
      value = *entry + length + 1;
  return value;
}
