#include "startup/kokkos_failure.h"

#include "check/guard.h"
#include "report/log.h"

#include <string.h>

static const char *const memory_advice =
    "Look for other processes that fill the device or the node, and for ranks that share a device.";

static void append_if_for_kokkos(char *text, size_t capacity, const char *word,
                                 const char *prefix) {
  if (word && strncmp(word, prefix, strlen(prefix)) == 0)
    ru_append(text, capacity, " %.60s", word);
}

/* Gives "" if the user has told Kokkos nothing. */
static void advise_on_settings(int argc, char **argv, char *remedy, size_t capacity) {
  char given[RU_SENTENCES_SIZE / 2] = "";
  for (int i = 1; argv && i < argc; i++)
    append_if_for_kokkos(given, sizeof given, argv[i], "--kokkos-");
  for (ru_env entry = ru_environ(); entry && *entry; entry++)
    append_if_for_kokkos(given, sizeof given, *entry, "KOKKOS_");
  remedy[0] = '\0';
  if (given[0])
    ru_format(remedy, capacity, "If Kokkos names one of its settings, correct it. It got:%s.",
              given);
}

void ru_prepare_for_kokkos_abort(const ru_job *job, int argc, char **argv) {
  char remedy[RU_SENTENCES_SIZE];
  char message[RU_MESSAGE_SIZE];
  advise_on_settings(argc, argv, remedy, sizeof remedy);
  ru_last_words(job, RU_KOKKOS_FAILED,
                "Kokkos aborted while it was starting. Its own message, above, gives the cause.",
                remedy[0] ? remedy : "Follow that message.", message);
  ru_crash_guard_say_on_abort(message);
}

static bool is_about_memory(const char *words) {
  static const char *const signs[] = {"failed to allocate", "out of memory", "OutOfMemory",
                                      "MemoryAllocation", "bad_alloc"};
  for (int i = 0; i < RU_COUNT(signs); i++)
    if (strcasestr(words, signs[i]))
      return true;
  return false;
}

void ru_raise_kokkos_error(ru_job *job, const char *words, int argc, char **argv) {
  if (is_about_memory(words)) {
    ru_raise(&job->findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR, memory_advice,
             "Kokkos ran out of memory while it was starting: %s", words);
    return;
  }
  char remedy[RU_SENTENCES_SIZE];
  advise_on_settings(argc, argv, remedy, sizeof remedy);
  ru_raise(&job->findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR,
           remedy[0] ? remedy : "Check that a plain Kokkos program runs on this node.",
           "Kokkos did not start: %s", words);
}
