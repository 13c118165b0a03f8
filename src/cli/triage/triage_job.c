#include "cli/triage/triage_job.h"

#include "cli/triage/child_job.h"
#include "cli/triage/events.h"
#include "findings/message.h"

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
  static const char force[] = "RUNUP_DEVICE_MPI=require";
  const char *const doctor[] = {"env", "RUNUP_TRACE=on", force, self, "doctor", "--events", NULL};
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
    if (is_forced || doctor[i] != force)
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

static void classify_result(const job_events *events, const child_job *job,
                            triage_outcome *outcome) {
  outcome->failures = events->failures;
  outcome->is_claimed = events->is_claimed;
  const char *what = "device buffers work";
  outcome->verdict = ALL_WORKS;
  if (events->cannot_start) {
    outcome->verdict = START_FAILS;
    what = "the job cannot start";
  } else if (ends_badly(job, events->has_error)) {
    outcome->verdict = START_FAILS;
    what = "the job crashes or hangs as it ends";
  } else if (events->verdict == RUNUP_BROKEN) {
    outcome->verdict = MESSAGES_FAIL;
    what = "device buffers fail";
  } else if (outcome->failures > 0) {
    outcome->verdict = OTHER_CALLS_FAIL;
    what = "device buffers work in messages, but fail in other calls or with other memory";
  } else if (events->verdict != RUNUP_WORKS) {
    outcome->verdict = NOTHING_TRIED;
    what = "the job finishes, and tries no device buffer";
  }
  RU_FORMAT(outcome->what_happened.text, "%s", what);
  if (outcome->verdict == NOTHING_TRIED)
    RU_APPEND(outcome->what_happened.text, " (%s)", events->reason.text);
}

/* The first error that a dying rank has printed, from its id on; or NULL. */
static const char *first_error(const char *text) {
  const char *start = RU_MESSAGE_START("error");
  const char *error = strstr(text, start);
  return error ? error + strlen(start) - 1 : NULL;
}

static bool has_id(const char *error, const char *ids) {
  return error && ru_span_is_one_of((ru_span){error + 1, strcspn(error + 1, "]")}, ids);
}

/* An error has three lines. Without one, the job's last lines may show the cause. */
static void quote_cause(const char *error, const char *text, ru_long_text *words) {
  enum { MOST_BYTES = 900 };
  size_t length = 0;
  for (int line = 0; error && line < 3 && error[length]; line++)
    length += 1 + strcspn(error + length + 1, "\n");
  if (error)
    RU_FORMAT(words->text, "%.*s\n", (int)length, error);
  else
    RU_APPEND(words->text, "%s",
              text + (strlen(text) > MOST_BYTES ? strlen(text) - MOST_BYTES : 0));
}

/* For a job that has ended before its result. */
static void classify_from_stderr(const job_events *events, const child_job *job,
                                 triage_outcome *outcome) {
  const char *text = job->errors[0] ? job->errors : job->output;
  const char *error = first_error(text);
  quote_cause(error, text, &outcome->words);
  if (events->advice[0] && !has_id(error, "device-mpi-crash,device-mpi-hang")) /* those have it */
    RU_APPEND(outcome->words.text, "Try: %s\n", events->advice);
  bool blames_device = error ? events->last_transfer && !has_id(error, "host-mpi-broken")
                             : events->last_transfer == RU_EVENT_DEVICE_TRANSFER;
  const char *what = job->timed_out ? "no rank has started" : "the launcher line itself fails";
  outcome->verdict = LAUNCHER_FAILS;
  if (blames_device) {
    outcome->verdict = CHECK_DIES;
    outcome->remedies |= events->remedies_if_fatal;
    what = job->timed_out || has_id(error, "device-mpi-hang") ? "the job hangs on device buffers"
                                                              : "the job dies on device buffers";
  } else if (events->is_starting_mpi) {
    outcome->verdict = MPI_INIT_DIES;
    outcome->remedies |= events->remedies_if_fatal;
    what = job->timed_out || has_id(error, "start-slow") ? "the job hangs as MPI starts"
                                                         : "the job dies as MPI starts";
  } else if (error || events->has_started) {
    outcome->verdict = START_FAILS;
    what = "the job cannot start";
  }
  RU_FORMAT(outcome->what_happened.text,
            job->timed_out ? "%s (it was ended for its time)" : "%s (status %d)", what,
            job->status);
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
    job_events on_stdout = take_events(job.output);
    job_events events = take_events(job.errors);
    if (!events.has_started)
      events = on_stdout;
    outcome->remedies = events.remedies;
    outcome->words = events.words;
    (events.has_result ? classify_result : classify_from_stderr)(&events, &job, outcome);
    launcher->is_open_mpi |= events.is_open_mpi;
  }
  free(job.output);
  free(job.errors);
  free((void *)command);
  return has_run;
}
