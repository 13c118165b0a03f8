/* Usage: startup_bench PAIRS LAUNCHER [ARGUMENT...]
 *
 * Runs whole jobs with runup and by hand, in pairs whose order alternates, and prints the medians.
 * Each program's path is added to the end of the launcher's line. */
#include "figures.h"
#include "median.h"

#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WITH_RUNUP, BY_HAND, MAX_PAIRS = 1000, MAX_FIGURES = 16, MAX_WORDS = 100 };
static char programs[2][PATH_MAX];

typedef struct figure {
  char name[64];
  double values[2][MAX_PAIRS];
} figure;

static figure figures[MAX_FIGURES];

/* The two programs lie beside this one, so that the three can move to another machine. */
static bool locate_programs(void) {
  char self[PATH_MAX] = "";
  if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
    return false;
  const char *folder = dirname(self);
  (void)snprintf(programs[WITH_RUNUP], PATH_MAX, "%s/bench_with_runup", folder);
  (void)snprintf(programs[BY_HAND], PATH_MAX, "%s/bench_by_hand", folder);
  return true;
}

static figure *figure_named(const char *name) {
  figure *found = figures;
  while (found < figures + MAX_FIGURES - 1 && found->name[0] && strcmp(found->name, name) != 0)
    found++;
  (void)snprintf(found->name, sizeof found->name, "%s", name);
  return found;
}

static void read_figures(FILE *output, int program, int pair) {
  char line[64];
  while (fgets(line, sizeof line, output)) {
    char *tab = strchr(line, '\t');
    if (!tab)
      continue;
    *tab = '\0';
    figure_named(line)->values[program][pair] = strtod(tab + 1, NULL);
  }
}

static bool run_job(char **words, int last, int program, int pair) {
  FILE *output = tmpfile();
  if (!output)
    return false;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
  words[last] = programs[program];
  pid_t job = 0;
  int status = -1;
  double began = now_ms();
  if (posix_spawnp(&job, words[0], &actions, NULL, words, environ) == 0)
    waitpid(job, &status, 0);
  figure_named("whole job, ms")->values[program][pair] = now_ms() - began;
  posix_spawn_file_actions_destroy(&actions);
  rewind(output);
  read_figures(output, program, pair);
  (void)fclose(output);
  return status == 0;
}

static void print_medians(int pairs) {
  double ratios[MAX_PAIRS];
  for (int pair = 0; pair < pairs; pair++)
    ratios[pair] = figures[0].values[WITH_RUNUP][pair] / figures[0].values[BY_HAND][pair];
  printf("%-26s %9s %9s %9s\n", "median", "runup", "by hand", "added");
  for (figure *each = figures; each < figures + MAX_FIGURES && each->name[0]; each++) {
    double ours = median(each->values[WITH_RUNUP], pairs);
    double theirs = median(each->values[BY_HAND], pairs);
    printf("%-26s %9.1f %9.1f %9.1f\n", each->name, ours, theirs, ours - theirs);
  }
  double middle = median(ratios, pairs);
  printf("ratio %.3f (quartiles %.3f to %.3f, %d pairs)\n", middle, ratios[pairs / 4],
         ratios[pairs - 1 - pairs / 4], pairs);
}

int main(int argc, char **argv) {
  long pairs = argc > 2 && argc < MAX_WORDS ? strtol(argv[1], NULL, 10) : 0;
  if (pairs < 1 || pairs > MAX_PAIRS) {
    (void)fprintf(stderr, "usage: startup_bench PAIRS(1-%d) LAUNCHER [ARGUMENT...]\n", MAX_PAIRS);
    return 2;
  }
  if (!locate_programs()) {
    perror("startup_bench: /proc/self/exe");
    return EXIT_FAILURE;
  }
  char *words[MAX_WORDS] = {NULL};
  memcpy((void *)words, (void *)(argv + 2), (size_t)(argc - 2) * sizeof *argv);
  /* Pair -1 warms the caches, and pair 0 overwrites it. */
  for (int pair = -1; pair < pairs; pair++) {
    for (int turn = 0; turn < 2; turn++) {
      int program = (pair + 2 + turn) % 2;
      if (!run_job(words, argc - 2, program, pair < 0 ? 0 : pair)) {
        (void)fprintf(stderr, "startup_bench: the job of %s failed\n", programs[program]);
        return EXIT_FAILURE;
      }
    }
  }
  print_medians((int)pairs);
  return EXIT_SUCCESS;
}
