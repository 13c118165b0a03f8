/* runup triage: which variables make MPI start and device buffers work under this launcher line. */
#include "base/env.h"
#include "base/system.h"
#include "check/remedies/variable_remedies.h"
#include "cli/commands.h"
#include "cli/screen.h"
#include "cli/triage/triage_job.h"
#include "cli/triage/variables.h"

#include <getopt.h>
#include <runup/runup.h>
#include <stdlib.h>
#include <string.h>

typedef struct triage {
  triage_launcher launcher;
  const ru_vendor *vendor;
  int jobs, most_jobs, most_seconds;
  double began;
  bool was_cut_short;
  bool needs_cure_to_start; /* MPI_Init dies in the job as it is */
  ru_remedy_set advised, best_set;
  triage_outcome best;
} triage;

static json_t *changes_of(const triage *self, ru_remedy_set set) {
  json_t *changes = json_object();
  for (int i = 0; i < RU_REMEDY_COUNT; i++)
    if (set >> i & 1)
      add_variables(changes, ru_remedy_at(i, self->vendor).variables);
  extend_export_list(&self->launcher, changes);
  return changes;
}

/* A remedy counts only if it would change something. */
static void note_advice(triage *self, ru_remedy_set advised) {
  for (int i = 0; i < RU_REMEDY_COUNT; i++) {
    const char *variables = advised >> i & 1 ? ru_remedy_at(i, self->vendor).variables : NULL;
    if (!variables || (ru_starts_with(variables, "OMPI_") && !self->launcher.is_open_mpi))
      continue;
    json_t *changes = changes_of(self, (ru_remedy_set)1 << i);
    self->advised |= (ru_remedy_set)(json_object_size(changes) > 0) << i;
    json_decref(changes);
  }
}

/* ---- Running jobs ---- */

static void announce(const triage *self, json_t *changes, const triage_outcome *outcome) {
  ru_long_text line;
  RU_FORMAT(line.text, "Job %d, %s", self->jobs, json_object_size(changes) ? "with" : "as it is");
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(changes, name, value) {
    if (json_is_string(value))
      RU_APPEND(line.text, " %s=%s", name, json_string_value(value));
    else
      RU_APPEND(line.text, " %s unset", name);
  }
  RU_APPEND(line.text, ": %s.", outcome->what_happened.text);
  print_wrapped(stderr, 0, line.text);
}

static bool is_users_mode(const char *modes) {
  return ru_span_is_one_of(ru_trim(getenv("RUNUP_DEVICE_MPI")), modes);
}

/* One job and a quarter of the time are kept for the last, which runs as the user's job would. A
 * value of RUNUP_DEVICE_MPI that is no mode is never replaced, so that the job reports it. */
static bool run(triage *self, json_t *changes, bool is_last, triage_outcome *outcome) {
  bool is_forced = !is_last && (!ru_env_value(ru_environ(), "RUNUP_DEVICE_MPI") ||
                                is_users_mode("auto,require,later,assume,off"));
  double seconds = (self->most_seconds * (is_last ? 1 : 0.75)) - (ru_now() - self->began);
  if (seconds <= 0 || self->jobs >= self->most_jobs - !is_last) {
    self->was_cut_short = true;
    return false;
  }
  self->jobs++;
  if (!run_triage_job(&self->launcher, changes, is_forced, seconds, outcome))
    return false;
  announce(self, changes, outcome);
  return true;
}

/* Above zero if the first is better. */
static int compare(const triage_outcome *first, const triage_outcome *second) {
  return first->verdict != second->verdict ? (int)first->verdict - (int)second->verdict
                                           : second->failures - first->failures;
}

/* Of two sets that do equally well, the one within the other is better. */
static bool try_set(triage *self, ru_remedy_set set) {
  json_t *changes = changes_of(self, set);
  triage_outcome outcome;
  bool has_run = run(self, changes, false, &outcome);
  json_decref(changes);
  if (!has_run)
    return false;
  note_advice(self, outcome.remedies);
  self->needs_cure_to_start |= set == 0 && outcome.verdict == MPI_INIT_DIES;
  if (set == 0 || ((outcome.verdict != NOTHING_TRIED || self->needs_cure_to_start) &&
                   compare(&outcome, &self->best) >= (set & ~self->best_set ? 1 : 0))) {
    self->best = outcome;
    self->best_set = set;
  }
  return true;
}

static bool has_several(ru_remedy_set set) {
  return (set & (set - 1)) != 0;
}

static void search(triage *self) {
  /* One fault can hide the next, so each job adds what the last has advised. */
  ru_remedy_set tried = 0;
  while (self->best.verdict < NOTHING_TRIED && self->advised != tried)
    if (!try_set(self, tried = self->advised))
      return;
  /* One remedy may have spoilt another. */
  for (int i = 0; i < RU_REMEDY_COUNT && has_several(tried) && self->best_set == 0; i++)
    if (tried >> i & 1)
      try_set(self, (ru_remedy_set)1 << i);
  /* Some cost speed, so none stays that is not needed. */
  for (int i = 0; i < RU_REMEDY_COUNT && has_several(self->best_set); i++)
    if (self->best_set >> i & 1)
      try_set(self, self->best_set & ~((ru_remedy_set)1 << i));
}

/* ---- The answer ---- */

static void print_cure(const triage *self, json_t *changes) {
  if (json_object_size(changes) == 0)
    return;
  print_wrapped(stderr, 0, "Set these in the job script:");
  print_variables(stderr, "  ", changes);
  print_variables(stdout, "", changes);
  ru_long_text flags = {""};
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(changes, name, value) {
    if (needs_export_flag(&self->launcher, name, value))
      RU_APPEND(flags.text, " -x %s", name);
  }
  if (flags.text[0])
    (void)fprintf(stderr, "For ranks on other nodes, Open MPI's launcher also needs:%s\n",
                  flags.text);
}

static bool job_finishes_without_check(triage *self, json_t *changes) {
  triage_outcome outcome;
  if (!self->needs_cure_to_start)
    json_object_clear(changes);
  add_variables(changes, "RUNUP_DEVICE_MPI=off");
  extend_export_list(&self->launcher, changes);
  return run(self, changes, true, &outcome) && outcome.verdict == NOTHING_TRIED;
}

/* Without MPI's claim, a program's check may not dare to try what was seen to work here. */
static void require_if_untried(triage *self, json_t *changes) {
  triage_outcome outcome;
  if (self->best.is_claimed || ru_env_value(ru_environ(), "RUNUP_DEVICE_MPI") ||
      !run(self, changes, true, &outcome) || outcome.verdict == self->best.verdict)
    return;
  add_variables(changes, "RUNUP_DEVICE_MPI=require");
  extend_export_list(&self->launcher, changes);
}

static const char *conclusion(const triage *self, const json_t *changes) {
  switch (self->best.verdict) {
  case LAUNCHER_FAILS:
    if (self->best.timed_out)
      return "No rank has started in time. If the launcher waits in a queue, raise --seconds.";
    return "The launcher line itself fails, before any rank has started. It must end where the "
           "program's name would follow.";
  case MPI_INIT_DIES:
    return "Triage has found no environment variable that lets MPI start.";
  case START_FAILS:
    return "The job fails, for a reason that is not about device buffers.";
  case CHECK_DIES:
  case MESSAGES_FAIL:
    return "Triage has found no environment variable that makes device buffers work.";
  case OTHER_CALLS_FAIL:
    return "Messages between devices work. Triage has found no variable that mends the rest.";
  case NOTHING_TRIED:
    return "No device buffer could be tried.";
  default:
    return json_object_size(changes) ? "Device buffers were seen to work with other variables."
                                     : "Device buffers work without any change.";
  }
}

static int conclude(triage *self) {
  triage_verdict verdict = self->best.verdict;
  json_t *changes = changes_of(self, self->best_set);
  bool can_run = verdict > CHECK_DIES;
  if (is_users_mode("require"))
    can_run = verdict == OTHER_CALLS_FAIL || verdict == ALL_WORKS;
  else if (verdict == CHECK_DIES)
    can_run = job_finishes_without_check(self, changes);
  else if (verdict == ALL_WORKS)
    require_if_untried(self, changes);
  if (self->needs_cure_to_start && verdict > MPI_INIT_DIES)
    print_wrapped(stderr, 0, "MPI was seen to start only with other variables.");
  print_wrapped(stderr, 0, conclusion(self, changes));
  if (verdict < NOTHING_TRIED)
    print_wrapped(stderr, 2, self->best.words.text);
  if (self->was_cut_short && verdict < NOTHING_TRIED)
    print_wrapped(stderr, 0, "More could have been tried with higher --jobs and --seconds.");
  if (verdict == CHECK_DIES && RUNUP_HAVE_STAGING) /* otherwise the job's finding has said this */
    print_wrapped(stderr, 0,
                  "`runup stage -- PROGRAM` gets round this by copying through the host, except in "
                  "one-sided or partitioned calls.");
  if (can_run)
    print_cure(self, changes);
  json_decref(changes);
  return can_run ? EXIT_SUCCESS : EXIT_FAILURE;
}

int triage_main(int argc, char **argv) {
  static const struct option flags[] = {{"jobs", required_argument, NULL, 'j'},
                                        {"seconds", required_argument, NULL, 's'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  static const ru_vendor no_vendor = {0};
  const ru_vendor *vendor = ru_vendor_of_backend(runup_query()->backend);
  triage self = {.vendor = vendor ? vendor : &no_vendor,
                 .most_jobs = 10,
                 .most_seconds = 600,
                 .began = ru_now()};
  opterr = 0;
  for (int flag, at = 1; (flag = getopt_long(argc, argv, "+:h", flags, NULL)) != -1; at = optind) {
    if (flag == 'h') {
      puts("runup triage [--jobs N] [--seconds N] -- LAUNCHER...\n"
           "  Runs doctor under the launcher line, and again with each remedy that is a matter of\n"
           "  variables. It prints those that were seen to work, for the shell:\n"
           "    cure=$(runup triage -- srun -n 2) && eval \"$cure\"\n"
           "  --jobs     the most jobs that it starts (10)\n"
           "  --seconds  the most time that it takes (600)");
      return EXIT_SUCCESS;
    }
    if (flag == '?' || flag == ':')
      return usage_error(flag == '?' ? "triage does not take" : "a value must follow", argv[at]);
    int *limit = flag == 'j' ? &self.most_jobs : &self.most_seconds;
    if (!ru_parse_count(ru_trim(optarg), limit) || *limit < 2)
      return usage_error("a limit must be a whole number from 2 on, and not", optarg);
  }
  if (optind == argc)
    return usage_error("a launcher line must follow", "triage --");
  self.launcher = (triage_launcher){argv + optind, argc - optind, false};
  if (!try_set(&self, 0))
    return EXIT_FAILURE;
  if (self.best.verdict >= CHECK_DIES || self.needs_cure_to_start)
    search(&self);
  return conclude(&self);
}
