#include "cli/triage_job.h"

#include "cli/child_job.h"
#include "cli/report_file.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT_LIST "OMPI_MCA_mca_base_env_list"

/* ---- The command ---- */

/* The position of Open MPI's own launcher in the line, or -1. */
static int find_mpirun(const triage_launcher *launcher) {
  for (int i = 0; launcher->is_open_mpi && i < launcher->count; i++) {
    const char *slash = strrchr(launcher->words[i], '/');
    const char *name = slash ? slash + 1 : launcher->words[i];
    if (ru_span_is_one_of((ru_span){name, strcspn(name, ".")}, "mpirun,mpiexec,orterun,prterun"))
      return i;
  }
  return -1;
}

static bool stays_on_this_node(const triage_launcher *launcher, const char *name,
                               const json_t *value) {
  return find_mpirun(launcher) >= 0 && json_is_string(value) && !ru_starts_with(name, "OMPI_");
}

bool needs_export_flag(const triage_launcher *launcher, const char *name, const json_t *value) {
  return stays_on_this_node(launcher, name, value) && !getenv(EXPORT_LIST);
}

void extend_export_list(const triage_launcher *launcher, json_t *changes) {
  const char *old = getenv(EXPORT_LIST);
  const char *separator = getenv(EXPORT_LIST "_delimiter");
  ru_long_text more = {""};
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(changes, name, value) {
    if (old && stays_on_this_node(launcher, name, value))
      RU_APPEND(more.text, "%s%s", separator ? separator : ";", name);
  }
  if (more.text[0])
    json_object_set_new(changes, EXPORT_LIST, json_sprintf("%s%s", old, more.text));
}

/* To be freed. It points into its arguments. */
static const char **make_command(const triage_launcher *launcher, json_t *changes, bool is_forced,
                                 const char *self) {
  const char *const doctor[] = {
      "env", "RUNUP_TRACE=on", "RUNUP_DEVICE_MPI=require", self, "doctor", "--json", NULL};
  const char **command = (const char **)calloc(
      (size_t)launcher->count + (2 * json_object_size(changes)) + RU_COUNT(doctor),
      sizeof *command);
  const char **end = command;
  for (int i = 0; command && i < launcher->count; i++) {
    *end++ = launcher->words[i];
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(changes, name, value) {
      if (i != find_mpirun(launcher) || !needs_export_flag(launcher, name, value))
        continue;
      *end++ = "-x";
      *end++ = name;
    }
  }
  for (int i = 0; command && doctor[i]; i++)
    if (is_forced || !ru_starts_with(doctor[i], "RUNUP_DEVICE_MPI"))
      *end++ = doctor[i];
  return command;
}

/* ---- Its outcome ---- */

/* After an error doctor exits with 1, and the launcher may then kill the other ranks. Hydra exits
 * with the bare number of a rank's signal. */
static bool ends_badly(const child_job *job, bool has_error) {
  int signal = job->status % AFTER_SIGNAL;
  return job->timed_out || (has_error ? signal == SIGSEGV || signal == SIGABRT : job->status != 0);
}

static void judge_report(const json_t *report, const child_job *job, triage_outcome *outcome) {
  const json_t *device_mpi = json_object_get(report, "device_mpi");
  const char *verdict = text_at(device_mpi, "verdict");
  bool cannot_start = false;
  bool has_error = false;
  size_t i = 0;
  const json_t *each = NULL;
  json_array_foreach(json_object_get(report, "findings"), i, each) {
    /* Where messages work, only the forced check makes an error of another call's failure. */
    bool is_ours =
        ru_starts_with(text_at(each, "id"), "device-mpi-") ||
        (strcmp(text_at(each, "id"), "host-mpi-broken") == 0 && strcmp(verdict, "works") == 0);
    bool is_error = strcmp(text_at(each, "severity"), "error") == 0;
    has_error = has_error || is_error;
    cannot_start = cannot_start || (is_error && !is_ours);
    if (is_error || (is_ours && strcmp(text_at(each, "severity"), "warning") == 0))
      RU_APPEND(outcome->words.text, "[%s] %s\nTry: %s\n", text_at(each, "id"),
                text_at(each, "seen"), text_at(each, "remedy"));
  }
  json_array_foreach(json_object_get(device_mpi, "results"), i, each) {
    outcome->failures += strcmp(text_at(each, "verdict"), "broken") == 0;
  }
  outcome->is_claimed = strcmp(text_at(device_mpi, "claim"), "yes") == 0;
  const char *what = "device buffers work";
  outcome->verdict = ALL_WORKS;
  if (cannot_start) {
    outcome->verdict = START_FAILS;
    what = "the job cannot start";
  } else if (ends_badly(job, has_error)) {
    outcome->verdict = START_FAILS;
    what = "the job crashes or hangs as it ends";
  } else if (strcmp(verdict, "broken") == 0) {
    outcome->verdict = MESSAGES_FAIL;
    what = "device buffers fail";
  } else if (outcome->failures > 0) {
    outcome->verdict = OTHER_CALLS_FAIL;
    what = "device buffers work in messages, but fail in other calls or with pool memory";
  } else if (strcmp(verdict, "works") != 0) {
    outcome->verdict = NOTHING_TRIED;
    what = "the job finishes, and tries no device buffer";
  }
  RU_FORMAT(outcome->what_happened.text, "%s", what);
  if (outcome->verdict == NOTHING_TRIED)
    RU_APPEND(outcome->what_happened.text, " (%s)", text_at(device_mpi, "reason"));
}

static const char *last_of(const char *text, const char *part) {
  const char *last = NULL;
  for (const char *at = text; (at = strstr(at, part)); at++)
    last = at;
  return last;
}

/* Without a report, the job's stderr has a rank's last message, or the transfer that it began. */
static void judge_remains(const child_job *job, triage_outcome *outcome) {
  enum { MOST_BYTES = 1000 };
  const char *text = job->errors[0] ? job->errors : job->output;
  const char *error = strstr(text, "runup: error [");
  const char *remedy = error ? strstr(error, "Try: ") : NULL;
  const char *trial = last_of(text, "runup: trying ");
  if (remedy)
    RU_FORMAT(outcome->words.text, "%.*s\n", (int)(strchrnul(remedy, '\n') - strchr(error, '[')),
              strchr(error, '['));
  else if (trial)
    RU_FORMAT(outcome->words.text, "%.*s\n", MOST_BYTES, trial);
  else
    RU_FORMAT(outcome->words.text, "%s",
              text + (strlen(text) > MOST_BYTES ? strlen(text) - MOST_BYTES : 0));

  bool blames_device = trial && !ru_starts_with(trial, "runup: trying host");
  if (error)
    blames_device = strstr(outcome->words.text, "in step \"check device buffers\"") &&
                    !ru_starts_with(outcome->words.text, "[host-mpi-broken]");
  const char *what = job->timed_out ? "no rank has started" : "the launcher line itself fails";
  outcome->verdict = LAUNCHER_FAILS;
  if (blames_device) {
    outcome->verdict = CHECK_DIES;
    what = job->timed_out || strstr(outcome->words.text, "[device-mpi-hang]")
               ? "the job hangs on device buffers"
               : "the job dies on device buffers";
  } else if (error || strstr(text, "runup: step ")) {
    outcome->verdict = START_FAILS;
    what = "the job cannot start";
  }
  RU_FORMAT(outcome->what_happened.text,
            job->timed_out ? "%s (it was ended for its time)" : "%s (status %d)", what,
            job->status);
}

/* A remedy may speak of Open MPI under any MPI, so its line does not count. */
static bool names_open_mpi(const char *text) {
  for (const char *line = text; *line; line += strspn(line, "\n")) {
    size_t length = strcspn(line, "\n");
    if (!memmem(line, length, "Try: ", strlen("Try: ")) &&
        (memmem(line, length, "Open MPI", strlen("Open MPI")) ||
         memmem(line, length, "Spectrum MPI", strlen("Spectrum MPI"))))
      return true;
    line += length;
  }
  return false;
}

bool run_triage_job(triage_launcher *launcher, json_t *changes, bool is_forced, double seconds,
                    triage_outcome *outcome) {
  char self[PATH_MAX] = "";
  if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) {
    perror("runup: cannot find its own file");
    return false;
  }
  if (strchr(self, '=')) {
    (void)fputs("runup: triage cannot pass its own path to env, since that has an '='.\n", stderr);
    return false;
  }
  const char **command = make_command(launcher, changes, is_forced, self);
  child_job job = {0};
  bool has_run = command && run_child_job((char *const *)command, changes, seconds, &job);
  *outcome = (triage_outcome){.timed_out = job.timed_out};
  if (has_run) {
    ru_text why;
    json_t *report = find_report(job.output, &why);
    if (report && !json_object_get(report, "ended_in"))
      judge_report(report, &job, outcome);
    else
      judge_remains(&job, outcome);
    const char *library = text_at(json_object_get(report, "mpi"), "library");
    launcher->is_open_mpi |= names_open_mpi(library[0] ? library : job.errors);
    json_decref(report);
  }
  free(job.output);
  free(job.errors);
  free((void *)command);
  return has_run;
}
