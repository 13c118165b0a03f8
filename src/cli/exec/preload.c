/* Has the next program load the staging library. */
#include "cli/exec/become.h"

#include "api/preload.h"
#include "base/env.h"
#include "base/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <runup/runup.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "librunup_staging.so"

static bool refuse(const char *why) {
  (void)fprintf(stderr, "runup: staging cannot be used: %s.\n", ru_printable(why).text);
  return false;
}

static bool put_first(const char *variable, const char *entry) {
  const char *rest = ru_last_value_of(variable);
  char *list = NULL;
  if (asprintf(&list, "%s%s%s", entry, rest && *rest ? ":" : "", rest ? rest : "") < 0)
    return refuse("memory has run out");
  unsetenv(variable);
  setenv(variable, list, 1);
  free(list);
  return true;
}

/* The library is loaded here first, since the loader only warns of a preload that fails. */
bool preload_staging(void) {
  if (!RUNUP_HAVE_STAGING)
    return refuse("this runup was built without a GPU back end or without a shared MPI library");
  unsetenv(RU_ONLY_WATCH);
  char origin[PATH_MAX];
  char folder[PATH_MAX];
  void *library = dlopen(LIBRARY, RTLD_LAZY);
  if (!library || dlinfo(library, RTLD_DI_ORIGIN, origin) != 0)
    return refuse(dlerror());
  if (!realpath(origin, folder) || strpbrk(folder, ":;"))
    return refuse("the loader's variables cannot hold the name of the folder with " LIBRARY);
  /* The library has this default too, but a program's own defaults would replace it. */
  if (!put_first("ASAN_OPTIONS", "verify_asan_link_order=0"))
    return false;
  /* A blank ends an entry of LD_PRELOAD, but not one of LD_LIBRARY_PATH. */
  if (strchr(folder, ' '))
    return put_first("LD_LIBRARY_PATH", folder) && put_first("LD_PRELOAD", LIBRARY);
  RU_APPEND(folder, "/" LIBRARY);
  return put_first("LD_PRELOAD", folder);
}
