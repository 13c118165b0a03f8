/* Choosing the job's Kokkos, starting it on the bound device, and what to say when it does not
 * start. */
#include "startup/steps.h"

#include "guard/crash_guard.h"
#include "runtime/kokkos.h"
#include "runtime/kokkos_variables.h"

#include <string.h>

static const char *const memory_advice =
    "Look for other processes that fill the device or the node, and for ranks that share a device.";

/* A site's runup is built for its GPUs, and must still serve a program that is built for CPUs. */
static void let_host_kokkos_do_without_gpu(ru_settings *settings, const runup_options *given) {
  if (ru_is_gpu_build() && given->gpu == RUNUP_GPU_DEFAULT &&
      !ru_env_value(ru_environ(), "RUNUP_GPU")) {
    settings->options.gpu = RUNUP_GPU_OPTIONAL;
    settings->expects_no_gpu = true;
  }
}

void ru_choose_kokkos(ru_job *job, const runup_options *given) {
  const runup_kokkos_bridge *own = job->settings.options.own_kokkos;
  if (!ru_kokkos_choose(own)) {
    ru_raise(&job->findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR,
             "Run with the runup that the program was compiled against, or a later one.",
             "This runup cannot read the program's option own_kokkos.");
  } else if (ru_kokkos.uses_gpu && strcmp(ru_kokkos.backend, RU_BACKEND_NAME) != 0) {
    char remedy[RU_SENTENCES_SIZE];
    RU_FORMAT(remedy, "Use a runup that was built with -DRUNUP_BACKEND=%s.", ru_kokkos.backend);
    ru_raise(&job->findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR, remedy,
             "The program's Kokkos was built for %s, but runup for " RU_BACKEND_NAME ".",
             ru_kokkos.backend);
  } else if (own && !ru_kokkos.uses_gpu) {
    let_host_kokkos_do_without_gpu(&job->settings, given);
  }
}

static void append_if_for_kokkos(char *text, size_t capacity, const char *word,
                                 const char *prefix) {
  if (word && ru_starts_with(word, prefix))
    ru_append(text, capacity, " %.60s", word);
}

static void advise_on_settings(int argc, char **argv, const char *if_none,
                               char remedy[RU_SENTENCES_SIZE]) {
  char given[RU_SENTENCES_SIZE / 2] = "";
  for (int i = 1; argv && i < argc; i++)
    append_if_for_kokkos(given, sizeof given, argv[i], "--kokkos-");
  for (ru_env entry = ru_environ(); *entry; entry++)
    append_if_for_kokkos(given, sizeof given, *entry, "KOKKOS_");
  if (given[0])
    ru_format(remedy, RU_SENTENCES_SIZE,
              "If Kokkos names one of its settings, correct it. It got:%s.", given);
  else
    ru_format(remedy, RU_SENTENCES_SIZE, "%s", if_none);
}

/* Kokkos aborts on most mistakes, after printing its reason. */
static void prepare_for_abort(const ru_job *job, int argc, char **argv) {
  static const char seen[] =
      "Kokkos aborted while it was starting. Its own message, above, gives the cause.";
  char remedy[RU_SENTENCES_SIZE];
  advise_on_settings(argc, argv, "Follow that message.", remedy);
  ru_crash_guard_set_abort_message(
      ru_fatal_message(&job->findings, ru_job_rank(job), RU_KOKKOS_FAILED, seen, remedy).text);
}

static bool is_about_memory(const char *message) {
  static const char *const signs[] = {"failed to allocate", "out of memory", "OutOfMemory",
                                      "MemoryAllocation", "bad_alloc"};
  for (int i = 0; i < RU_COUNT(signs); i++)
    if (strcasestr(message, signs[i]))
      return true;
  return false;
}

static void raise_exception(ru_job *job, const char *message, int argc, char **argv) {
  if (is_about_memory(message)) {
    ru_raise(&job->findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR, memory_advice,
             "Kokkos ran out of memory while it was starting: %s", message);
    return;
  }
  char remedy[RU_SENTENCES_SIZE];
  advise_on_settings(argc, argv, "Check that a plain Kokkos program runs on this node.", remedy);
  ru_raise(&job->findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR, remedy,
           "Kokkos did not start: %s", message);
}

/* Kokkos ignores the current device, and must be told an id. */
static void prepare_environment(int device_id, bool must_export) {
  ru_unset_kokkos_device_rules();
  char id[16];
  RU_FORMAT(id, "%d", device_id);
  /* Kokkos 3.4 throws if the variable and the flag differ. */
  const char *present = getenv("KOKKOS_DEVICE_ID");
  if (present ? strcmp(present, id) != 0 : must_export) {
    setenv("KOKKOS_DEVICE_ID", id, 1);
    setenv(RU_EXPORTED_ID_VARIABLE, id, 1);
  }
}

static void initialize(ru_job *job, int *argc, char **argv, int device_id) {
  ru_findings *findings = &job->findings;
  char error[256] = "";
  int count = argc ? *argc : 0;
  prepare_for_abort(job, count, argv);
  ru_note_call(RU_CALLEE_LIBRARY, "Kokkos::initialize");
  if (ru_kokkos.ended())
    ru_raise(findings, RU_ALREADY_ENDED, RUNUP_SEVERITY_ERROR,
             "Call runup_finalize only when the program is done with Kokkos.",
             "Kokkos has ended, and cannot start again in this process.");
  else if (ru_kokkos.uses_gpu && job->placement.binding.ordinal < 0)
    ru_raise(findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR,
             "Run with a GPU, or build with a host-only Kokkos.",
             "This Kokkos was built for %s, and would abort in a job without GPUs.",
             ru_backend->runtime);
  else if (ru_kokkos.start(argc, argv, device_id, error, sizeof error))
    job->kokkos_started = true;
  else
    raise_exception(job, error, count, argv);

  int bound = job->placement.binding.ordinal;
  if (job->kokkos_started && ru_kokkos.uses_gpu && device_id >= 0 &&
      ru_device_of_kokkos(&job->devices, bound) != bound)
    ru_raise(findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR,
             "Remove the Kokkos flags that choose devices, and use RUNUP_DEVICE_MAP.",
             "Kokkos took device %d, but the rank is bound to device %d.",
             ru_device_of_kokkos(&job->devices, bound), bound);
}

void ru_start_kokkos(ru_job *job, int *argc, char **argv) {
  bool leave = job->settings.options.kokkos == RUNUP_KOKKOS_LEAVE;
  if (ru_kokkos_running() || (!leave && ru_kokkos.version == 0))
    return;
  int ordinal = job->placement.binding.ordinal;
  if (ordinal < 0 && job->has_host_ranks && ru_kokkos.uses_gpu)
    return; /* such a Kokkos would abort here, and a rank that abstains can do without it */
  if (ordinal >= 0 && ru_kokkos.has_own_numbers)
    ru_number_devices_as_kokkos_does(job);
  if (ordinal >= 0 && (leave ? !job->is_hooked : ru_kokkos.uses_gpu))
    ru_warn_if_not_given_own_device(job, "Kokkos");
  int number = ordinal >= 0 ? job->devices.at[ordinal].offload_index : -1;
  int device_id = number >= 0 ? ru_kokkos_id_of_number(&job->request, number) : -1;
  if (device_id >= 0)
    prepare_environment(device_id, leave);
  if (!leave)
    initialize(job, argc, argv, device_id);
}
