/* runup settings */
#include "base/text.h"
#include "cli/commands.h"

#include <runup/runup.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int settings_main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "--help") != 0)
    return usage_error("settings does not take", argv[1]);
  for (int i = 0; runup_setting_at(i); i++) {
    const runup_setting *setting = runup_setting_at(i);
    printf("%s%s\n  %s\n  Values: %s\n  Default: %s\n", i ? "\n" : "", setting->name, setting->help,
           setting->values, setting->default_value);
    ru_span now = ru_trim(getenv(setting->name));
    char printable[64];
    RU_FORMAT_PRINTABLE(printable, "%.*s", RU_QUOTE(now));
    if (now.length > 0)
      printf("  Now: %s\n", printable);
  }
  return EXIT_SUCCESS;
}
