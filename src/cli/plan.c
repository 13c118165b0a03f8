/* runup plan */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json_report.h"
#include "cli/node_map.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct question {
  const char *topology, *ranks, *svg;
  char *cpus;
  bool json;
} question;

static const char help[] =
    "runup plan --topology FILE (--ranks N | --cpus LIST:LIST:...) [--json] [--svg FILE]\n"
    "  Shows the devices that runup would choose on a node. It needs no GPU or launcher, and "
    "obeys\n"
    "  RUNUP_CPU_BIND and RUNUP_DEVICE_MAP.\n"
    "  --topology  the node, as recorded by: lstopo node.xml\n"
    "  --ranks     this many ranks, not pinned to any CPUs\n"
    "  --cpus      one CPU list for each rank, such as 0-7,64-71:8-15,72-79\n"
    "  --json      write the ranks as JSON\n"
    "  --svg       also draw the node into a file";

static int plan_and_show(const question *asked, int rank_count, const char *const *cpus) {
  runup_plan *plan = NULL;
  if (runup_plan_create(asked->topology, rank_count, cpus, &plan) != RUNUP_OK) {
    (void)fprintf(stderr, "%s\n", runup_last_error());
    return EXIT_FAILURE;
  }
  bool printed = !asked->json || json_print(json_of_plan(plan->ranks));
  bool drawn = node_map_show(plan->ranks, asked->json ? NULL : stdout, asked->svg);
  runup_plan_destroy(plan);
  return printed && drawn ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int plan_for_lists(const question *asked) {
  const char **lists = (const char **)calloc(strlen(asked->cpus) + 1, sizeof(const char *));
  if (!lists) {
    perror("runup");
    return EXIT_FAILURE;
  }
  int count = 0;
  for (char *rest = asked->cpus; rest;)
    lists[count++] = strsep(&rest, ":");
  int status = plan_and_show(asked, count, lists);
  free((void *)lists);
  return status;
}

static int answer(const question *asked) {
  if (!asked->topology)
    return usage_error("plan needs", "--topology FILE");
  if (!asked->ranks == !asked->cpus)
    return usage_error("plan needs either '--ranks N' or", "--cpus LIST:LIST:...");
  if (asked->cpus)
    return plan_for_lists(asked);
  int count = 0;
  if (!ru_parse_count(ru_trim(asked->ranks), &count))
    return usage_error("--ranks takes a count, not", asked->ranks);
  return plan_and_show(asked, count, NULL);
}

int plan_main(int argc, char **argv) {
  static const struct option flags[] = {{"topology", required_argument, NULL, 't'},
                                        {"ranks", required_argument, NULL, 'r'},
                                        {"cpus", required_argument, NULL, 'c'},
                                        {"svg", required_argument, NULL, 's'},
                                        {"json", no_argument, NULL, 'j'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  question asked = {0};
  opterr = 0;
  for (int flag, at = 1; (flag = getopt_long(argc, argv, "+:h", flags, NULL)) != -1; at = optind) {
    if (flag == 'h') {
      puts(help);
      return EXIT_SUCCESS;
    }
    if (flag == '?' || flag == ':')
      return usage_error(flag == '?' ? "plan does not take" : "a value must follow", argv[at]);
    asked.topology = flag == 't' ? optarg : asked.topology;
    asked.ranks = flag == 'r' ? optarg : asked.ranks;
    asked.cpus = flag == 'c' ? optarg : asked.cpus;
    asked.svg = flag == 's' ? optarg : asked.svg;
    asked.json = asked.json || flag == 'j';
  }
  return optind < argc ? usage_error("plan does not take", argv[optind]) : answer(&asked);
}
