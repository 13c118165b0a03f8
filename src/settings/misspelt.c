/* Warnings for misspelt settings. */
#include "settings/table.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_NAME = 64 };

/* Environment modules and build scripts describe an installation in variables such as RUNUP_LIB and
 * RUNUP_INCLUDE_DIR. No setting has one of these words, or takes a path or a compiler's flag. */
static bool describes_installation(ru_span name, const char *value) {
  static const char words[] =
      "ROOT,DIR,DIRS,HOME,BASE,PREFIX,PATH,VERSION,VER,BACKEND,BUILD,WITH,INSTALL,BIN,BINDIR,LIB,"
      "LIBS,LIBDIR,LIBRARY,LIBRARIES,INC,INCDIR,INCLUDE,INCLUDES,FLAGS,CFLAGS,CPPFLAGS,LDFLAGS";
  for (size_t at = 0; at < name.length; at++)
    if (name.start[at] == '_' &&
        ru_span_is_one_of((ru_span){name.start + at + 1, strcspn(name.start + at + 1, "_=")},
                          words))
      return true;
  return value[0] == '/' || (value[0] == '-' && value[1] && strchr("ILl", value[1]));
}

static int edit_distance(ru_span typed, const char *name) {
  int row[LONGEST_NAME + 1];
  int length = (int)MIN(typed.length, LONGEST_NAME);
  for (int i = 0; i <= length; i++)
    row[i] = i;
  for (; *name; name++) {
    int diagonal = row[0]++;
    for (int i = 1; i <= length; i++) {
      int replaced = diagonal + (ru_upper(typed.start[i - 1]) != *name);
      diagonal = row[i];
      row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
    }
  }
  return row[length];
}

static const char *nearest_setting(ru_span typed) {
  const char *nearest = "";
  int least = INT_MAX;
  for (int i = 0; ru_setting_at(i); i++) {
    int distance = edit_distance(typed, ru_setting_at(i)->about.name);
    if (distance < least) {
      least = distance;
      nearest = ru_setting_at(i)->about.name;
    }
  }
  return nearest;
}

void ru_warn_of_unknown_settings(ru_env env, ru_findings *findings) {
  char seen[RU_SENTENCES_SIZE] = "";
  for (; *env; env++) {
    ru_span name = {*env, strcspn(*env, "=")};
    ru_span prefix = {*env, MIN(name.length, strlen("RUNUP_"))};
    if (!ru_span_is(prefix, "RUNUP_") || !(*env)[name.length] ||
        describes_installation(name, *env + name.length + 1))
      continue;
    const char *nearest = nearest_setting(name);
    if (strlen(nearest) != name.length || strncmp(nearest, name.start, name.length) != 0)
      RU_APPEND(seen, "%s%.*s is no setting; the nearest is %s.", seen[0] ? " " : "",
                RU_QUOTE(name), nearest);
  }
  if (seen[0])
    ru_raise(findings, RU_UNKNOWN_SETTING, RUNUP_SEVERITY_WARNING,
             "`runup settings` lists them all.", "%s", seen);
}
