/* runup plan */
#include "api/own_tools.h"
#include "base/env.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json_report.h"
#include "cli/node_map/node_map_show.h"
#include "cli/plan/cpu_layout.h"
#include "cli/plan/srun_options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct question {
  const char *topology, *ranks, *share, *svg;
  char *cpus;
  bool share_is_depth, json, srun;
} question;

static const char help[] =
    "runup plan --topology FILE [--ranks N] [--cpus CPUS] [-c N | -d N] [--json | --srun]\n"
    "           [--svg FILE]\n"
    "  Shows the devices that runup would choose on a node. It needs no GPU or launcher, and "
    "obeys\n"
    "  RUNUP_CPU_BIND, RUNUP_DEVICE_MAP, RUNUP_DEVICES_PER_RANK and RUNUP_SHARING=refuse.\n"
    "  --topology  the node, as recorded by: lstopo node.xml\n"
    "  --ranks     this many ranks; without --cpus they are not pinned to any CPUs\n"
    "  --cpus      one CPU list for each rank, such as 0-7,64-71:8-15,72-79, or Slurm's\n"
    "              mask_cpu:0xff,0xff00 or map_cpu:0,8; the lists start over if --ranks asks for "
    "more\n"
    "  --cpu-bind  the same, so that the option of srun or of PALS's mpiexec can be copied as it\n"
    "              is. Both also take map_ldom:3,1, cores, list:0-7:8-15, depth and the like\n"
    "  -c, -d      for such a binding, srun's CPUs per task or PALS's depth; by default the ranks\n"
    "              share the node's cores evenly\n"
    "  --json      write the ranks as JSON\n"
    "  --srun      write the options with which srun gives this map without runup\n"
    "  --svg       also draw the node into a file";

static int out_of_memory(void) {
  perror("runup");
  return EXIT_FAILURE;
}

static void warn_of_too_few_devices(const runup_rank *const *ranks) {
  int wanted = ru_env_count(ru_environ(), "RUNUP_DEVICES_PER_RANK");
  for (; *ranks; ranks++) {
    int count = 0;
    while ((*ranks)->devices[count])
      count++;
    if (count < wanted) {
      (void)fprintf(stderr, "runup: RUNUP_DEVICES_PER_RANK is %d, but rank %d can have only %d.\n",
                    wanted, (*ranks)->rank, count);
      return;
    }
  }
}

/* On failure it says why, and returns NULL. */
static runup_plan *make_plan(const question *asked, int rank_count, const char *const *cpus) {
  runup_plan *plan = NULL;
  if (runup_plan_create(asked->topology, rank_count, cpus, &plan) != RUNUP_OK)
    (void)fprintf(stderr, "%s\n", runup_last_error());
  return plan;
}

static int plan_and_show(const question *asked, int rank_count, const char *const *cpus) {
  runup_plan *plan = make_plan(asked, rank_count, cpus);
  if (!plan)
    return EXIT_FAILURE;
  warn_of_too_few_devices(plan->ranks);
  json_t *report = asked->json ? json_of_plan(plan->ranks) : NULL;
  bool printed = !asked->json || json_print(stdout, report);
  json_decref(report);
  if (asked->srun)
    printed = srun_print_options(plan->ranks, cpus != NULL, stdout);
  bool drawn = node_map_show(plan->ranks, asked->json || asked->srun ? NULL : stdout, asked->svg);
  runup_plan_destroy(plan);
  return printed && drawn ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Here and below, ranks past the last list start over, as in Slurm. A count of ranks that is past
 * the limit is refused by the plan, before it looks at any list. */
static int plan_for_lists(const question *asked, char *text, int rank_count) {
  const char **lists = (const char **)calloc(strlen(text) + BIND_MAX_ENTRIES, sizeof(const char *));
  if (!lists)
    return out_of_memory();
  int count = 0;
  for (char *rest = text; rest;)
    lists[count++] = strsep(&rest, ":");
  for (int r = count; r < rank_count && r < BIND_MAX_ENTRIES; r++)
    lists[r] = lists[r - count];
  int status = plan_and_show(asked, asked->ranks ? rank_count : count, lists);
  free((void *)lists);
  return status;
}

static int plan_for_entries(const question *asked, const cpu_bind *entries, int rank_count) {
  char **lists = (char **)calloc(BIND_MAX_ENTRIES, sizeof(char *));
  bool has_memory = lists != NULL;
  for (int r = 0; has_memory && r < rank_count && r < BIND_MAX_ENTRIES; r++) {
    char list[RU_WHOLE_CPU_LIST_SIZE];
    ru_cpus_format(&entries->at[r % entries->count], list, sizeof list);
    lists[r] = strdup(list);
    has_memory = lists[r] != NULL;
  }
  int status =
      has_memory ? plan_and_show(asked, rank_count, (const char *const *)lists) : out_of_memory();
  for (int r = 0; lists && r < BIND_MAX_ENTRIES; r++)
    free(lists[r]);
  free((void *)lists);
  return status;
}

static int refuse_binding(const cpu_bind *bind) {
  (void)fprintf(stderr, "runup: in --cpus or --cpu-bind, %s.\n", bind->problem);
  return EXIT_FAILURE;
}

/* A first plan, of unpinned ranks, reads the node and judges the count of ranks. */
static int lay_out(const question *asked, cpu_bind *bind, int rank_count, int share) {
  struct stat file;
  if (stat(asked->topology, &file) == 0 && S_ISFIFO(file.st_mode))
    return usage_error("this binding reads the node twice, so it needs a file and not the pipe",
                       asked->topology);
  runup_plan *unpinned = make_plan(asked, rank_count, NULL);
  if (!unpinned)
    return EXIT_FAILURE;
  bool fits = cpu_layout(bind, runup_tool_node_of(unpinned), rank_count, share);
  runup_plan_destroy(unpinned);
  return fits ? plan_for_entries(asked, bind, rank_count) : refuse_binding(bind);
}

static int plan_for_binding(const question *asked, int rank_count, int share) {
  static cpu_bind bind; /* too large for the stack */
  if (asked->cpus && !cpu_bind_read(asked->cpus, asked->share_is_depth, &bind))
    return refuse_binding(&bind);
  if (asked->share && bind.form < BIND_THREADS)
    return usage_error("-c and -d need a binding such as", "--cpu-bind=cores");
  if (bind.form == BIND_PLAIN_LISTS)
    return plan_for_lists(asked, bind.lists, rank_count);
  if (!asked->ranks && bind.count == 0)
    return usage_error("this binding needs", "--ranks N");
  rank_count = asked->ranks ? rank_count : bind.count;
  if (bind.form == BIND_NONE)
    return plan_and_show(asked, rank_count, NULL);
  return bind.form == BIND_CPU_ENTRIES ? plan_for_entries(asked, &bind, rank_count)
                                       : lay_out(asked, &bind, rank_count, share);
}

static int answer(const question *asked) {
  if (!asked->topology)
    return usage_error("plan needs", "--topology FILE");
  if (asked->json && asked->srun)
    return usage_error("plan writes either '--json' or", "--srun");
  if (!asked->ranks && !asked->cpus)
    return usage_error("plan needs '--ranks N' or", "--cpus LIST:LIST:...");
  int count = 0;
  if (asked->ranks && !ru_parse_count(ru_trim(asked->ranks), &count))
    return usage_error("--ranks takes a count, not", asked->ranks);
  int share = 0;
  if (asked->share && (!ru_parse_count(ru_trim(asked->share), &share) || share < 1))
    return usage_error("-c and -d take a count from 1, not", asked->share);
  return plan_for_binding(asked, count, share);
}

int plan_main(int argc, char **argv) {
  static const struct option flags[] = {{"topology", required_argument, NULL, 't'},
                                        {"ranks", required_argument, NULL, 'r'},
                                        {"cpus", required_argument, NULL, 'C'},
                                        {"svg", required_argument, NULL, 's'},
                                        {"json", no_argument, NULL, 'j'},
                                        {"srun", no_argument, NULL, 'S'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"cpu-bind", required_argument, NULL, 'C'},
                                        {0}};
  question asked = {0};
  opterr = 0;
  for (int flag, at = 1; (flag = getopt_long(argc, argv, "+:hc:d:", flags, NULL)) != -1;
       at = optind) {
    if (flag == 'h') {
      puts(help);
      return EXIT_SUCCESS;
    }
    if (flag == '?' || flag == ':')
      return usage_error(flag == '?' ? "plan does not take" : "a value must follow", argv[at]);
    asked.topology = flag == 't' ? optarg : asked.topology;
    asked.ranks = flag == 'r' ? optarg : asked.ranks;
    asked.cpus = flag == 'C' ? optarg : asked.cpus;
    asked.share = flag == 'c' || flag == 'd' ? optarg : asked.share;
    asked.share_is_depth = asked.share_is_depth || flag == 'd';
    asked.svg = flag == 's' ? optarg : asked.svg;
    asked.json = asked.json || flag == 'j';
    asked.srun = asked.srun || flag == 'S';
  }
  return optind < argc ? usage_error("plan does not take", argv[optind]) : answer(&asked);
}
