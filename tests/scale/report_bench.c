/* Times the findings and the reports of made-up jobs, eight ranks to a node. One process does all
 * the merges that MPI would spread over a tree. Usage: report_bench [RANKS...] */
#include "cli/node_map/node_map.h"
#include "network/position.h"
#include "report/record.h"
#include "report/text_report.h"

#include <stdlib.h>
#include <string.h>

enum { PER_NODE = 8, NODES_PER_CABINET = 128, REPEATS = 3 };

/* The ranks agree one after another, and each reduction takes in what the lower ranks left. */
static struct {
  ru_cause_record lower[2][RU_MOST_FINDINGS];
  int turn;
  double seconds;
} reductions;

void __wrap_ru_comm_merge(ru_comm comm, void *record, size_t bytes, ru_merge_fn merge);
void __wrap_ru_comm_merge(ru_comm comm, void *record, size_t bytes, ru_merge_fn merge) {
  if (reductions.turn == RU_COUNT(reductions.lower) || bytes > sizeof reductions.lower[0])
    abort();
  void *lower = reductions.lower[reductions.turn++];
  double began = ru_now();
  if (comm.rank > 0)
    merge(lower, record, bytes);
  reductions.seconds += ru_now() - began;
  memcpy(lower, record, bytes);
}

static void require(bool holds, const char *what) {
  if (holds)
    return;
  (void)fprintf(stderr, "report_bench: wrong %s\n", what);
  exit(EXIT_FAILURE);
}

/* One finding on every rank, one on every other, and one on every thousandth. */
static double time_findings(int size) {
  static ru_findings findings;
  reductions.seconds = 0;
  for (int rank = 0; rank < size; rank++) {
    ru_raise(&findings, RU_DEVICE_SHARED, RUNUP_SEVERITY_WARNING, "", "Seen by %d.", rank);
    if (rank % 2 == 0)
      ru_raise(&findings, RU_DEVICE_FAR, RUNUP_SEVERITY_WARNING, "", "Far.");
    if (rank % 1000 == 0)
      ru_raise(&findings, RU_CORE_SHARED, RUNUP_SEVERITY_NOTE, "", "Shared.");
    reductions.turn = 0;
    ru_agree_on_findings(&findings, (ru_comm){.rank = rank, .size = size});
  }
  require(findings.agreed[RU_DEVICE_SHARED].ranks.count == size &&
              findings.agreed[RU_DEVICE_FAR].ranks.count == (size + 1) / 2 &&
              strcmp(findings.agreed[RU_DEVICE_SHARED].text.seen, "Seen by 0.") == 0,
          "findings");
  return reductions.seconds;
}

static void make_up(int rank, ru_rank_record *record, ru_position *position) {
  int node = rank / PER_NODE;
  int local = rank % PER_NODE;
  *record = (ru_rank_record){.rank = rank,
                             .local_rank = local,
                             .local_size = PER_NODE,
                             .node = node,
                             .binding = {.ordinal = local, .sharers = 1},
                             .device_count = PER_NODE,
                             .locality = {.numa = -1, .device_numa = -1, .far = rank % 1000 == 0}};
  RU_FORMAT(record->host, "x%dc%ds%db0n%d", node / NODES_PER_CABINET, node / 16 % 8, node / 2 % 8,
            node % 2);
  RU_FORMAT(record->cpus, "%d-%d", 8 * local, 8 * local + 7);
  RU_FORMAT(record->device.pci, "0000:c%d:00.0", local);
  *position = ru_position_from_xname(record->host);
}

static void count_line(const char *line, void *lines) {
  (void)line;
  ++*(int *)lines;
}

typedef struct times {
  double findings, summary, rank_lines;
} times;

/* The summary is what `runup doctor` does on rank 0: the network's span and the node map. */
static times time_job(int size) {
  ru_rank_record *records = calloc((size_t)size, sizeof *records);
  ru_rank_view *views = calloc((size_t)size, sizeof *views);
  ru_position *positions = calloc((size_t)size, sizeof *positions);
  const runup_rank **ranks = calloc((size_t)size + 1, sizeof(const runup_rank *));
  FILE *sink = fopen("/dev/null", "we");
  require(records && views && positions && ranks && sink, "amount of memory");
  for (int rank = 0; rank < size; rank++)
    make_up(rank, &records[rank], &positions[rank]);

  times took = {.findings = time_findings(size)};
  double began = ru_now();
  int spans[RU_MAX_LEVELS];
  int nodes = (size + PER_NODE - 1) / PER_NODE;
  require(ru_positions_span(positions, size, spans) == 3 && spans[2] == (nodes + 1) / 2, "span");
  for (int rank = 0; rank < size; rank++) {
    ru_rank_view_fill(&views[rank], &records[rank]);
    ranks[rank] = &views[rank].rank;
  }
  node_map map;
  require(node_map_create(ranks, &map) && map.all_nodes == nodes, "node map");
  node_map_print(&map, sink);
  node_map_write_svg(&map, sink);
  node_map_destroy(&map);
  took.summary = ru_now() - began;

  int lines = 0;
  const runup_level *const no_levels[] = {NULL};
  began = ru_now();
  ru_write_report(runup_query(), &(runup_network){"unknown", no_levels}, ranks,
                  RU_SHOW_DEVICE_BUFFERS | RU_SHOW_DETAILS, (ru_line_sink){count_line, &lines});
  took.rank_lines = ru_now() - began;
  require(lines > size, "report");

  (void)fclose(sink);
  free((void *)ranks);
  free(positions);
  free(views);
  free(records);
  return took;
}

static double total(times took) {
  return took.findings + took.summary + took.rank_lines;
}

static void print_best_of_repeats(int size) {
  require(size > 0, "number of ranks");
  times best = time_job(size);
  for (int repeat = 1; repeat < REPEATS; repeat++) {
    times took = time_job(size);
    best = total(took) < total(best) ? took : best;
  }
  printf("%8d %9.1f %8.1f %11.1f %8.1f %12.2f\n", size, best.findings * 1e3, best.summary * 1e3,
         best.rank_lines * 1e3, total(best) * 1e3, total(best) * 1e6 / size);
}

int main(int argc, char **argv) {
  puts("   ranks  findings  summary  rank lines  all, ms  us per rank");
  for (int size = 10000; argc == 1 && size <= 100000; size *= 10)
    print_best_of_repeats(size);
  for (int i = 1; i < argc; i++)
    print_best_of_repeats((int)strtol(argv[i], NULL, 10));
  return EXIT_SUCCESS;
}
