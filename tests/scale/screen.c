/* Prints doctor's report for a made-up job on 10,000 nodes. With the argument "sick", hundreds of
 * scattered nodes differ or are slow. The product compares the nodes, agrees on the findings and
 * writes the text; this program plays each node's first rank in turn. */
#include "check/sick_nodes.h"
#include "cli/doctor/doctor_text.h"
#include "startup/steps.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum { NODES = 10000, PER_NODE = 8, RANKS = NODES * PER_NODE, REDUCTIONS = 3 };

static ru_job job;
static bool is_sick;

/* ---- The nodes ---- */

static bool one_in(int period, int node) {
  return is_sick && node % period == period / 2;
}

static void name_node(int node, char name[RU_HOST_NAME_SIZE]) {
  ru_format(name, RU_HOST_NAME_SIZE, "nid%06d", node);
}

static int gpus_of(int node) {
  return one_in(97, node) ? PER_NODE - 1 - (node % 3) : PER_NODE;
}

static ru_device gpu_of(int node, int ordinal) {
  ru_device gpu = {.memory_bytes = (size_t)(one_in(211, node) ? 32 + (node % 16) : 64) << 30};
  RU_FORMAT(gpu.name, "%s", one_in(307, node) ? "Replacement GPU" : "Usual GPU");
  RU_FORMAT(gpu.pci, "0000:c%d:00.0", ordinal);
  return gpu;
}

static void raise_slowness(ru_blame blame) {
  ru_suspicion suspicion = {.blame = blame};
  name_node(job.node.ring.index + 1, suspicion.neighbour);
  char seen[RU_SENTENCES_SIZE] = "";
  ru_append_suspicion(&suspicion, "are slow", seen, sizeof seen);
  ru_raise(&job.findings, RU_NODE_SLOW, RUNUP_SEVERITY_WARNING, ru_remedy_for_blame(blame),
           "%s With host buffers, some take 100 ms at best, and others 0.01 ms.", seen);
  ru_blame_host(&job.findings, RU_NODE_SLOW);
}

static void play(int node) {
  job.comm = (ru_comm){.rank = node * PER_NODE, .size = RANKS};
  job.node = (ru_node){.comm = {.size = 1}, .ring = {.index = node, .count = NODES}};
  job.devices.count = gpus_of(node);
  for (int ordinal = 0; ordinal < job.devices.count; ordinal++)
    job.devices.at[ordinal] = gpu_of(node, ordinal);
  RU_FORMAT(job.devices.versions, "driver 12.%d", one_in(89, node) ? node % 6 : 8);
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    job.findings.raised[id].severity = RUNUP_SEVERITY_TRACE;
  job.findings.step = ru_step_names[RU_STEP_AUDIT];
  ru_compare_nodes(&job);
  job.findings.step = ru_step_names[RU_STEP_CHECK];
  if (one_in(101, node))
    raise_slowness(node % 2 ? RU_BLAME_BOTH_LINKS : RU_BLAME_INSIDE);
  ru_agree_on_findings(&job.findings, job.comm);
}

void __wrap_ru_host_name(char name[RU_HOST_NAME_SIZE]);
void __wrap_ru_host_name(char name[RU_HOST_NAME_SIZE]) {
  name_node(job.node.ring.index, name);
}

/* ---- MPI ---- */

/* Each pass over the nodes learns the result of one more reduction, and stops every node there. */
static struct {
  void *results[REDUCTIONS];
  int known, turn;
  jmp_buf stop;
} reductions;

void __wrap_ru_comm_merge(ru_comm comm, void *record, size_t bytes, ru_merge_fn merge);
void __wrap_ru_comm_merge(ru_comm comm, void *record, size_t bytes, ru_merge_fn merge) {
  if (comm.size == 1)
    return;
  if (reductions.turn == REDUCTIONS)
    abort();
  void **result = &reductions.results[reductions.turn++];
  if (reductions.turn <= reductions.known) {
    memcpy(record, *result, bytes);
    return;
  }
  if (*result)
    merge(*result, record, bytes);
  else
    *result = malloc(bytes);
  if (!*result)
    abort();
  memcpy(*result, record, bytes);
  longjmp(reductions.stop, 1);
}

static void play_until_stopped(int node) {
  reductions.turn = 0;
  if (setjmp(reductions.stop) == 0)
    play(node);
}

/* ---- What the library would answer on rank 0 ---- */

static const runup_rank *ranks[RANKS + 1];
static const runup_finding *findings[RU_MOST_FINDINGS + 1];
static runup_info info;

static void make_up_ranks(void) {
  ru_rank_record *records = calloc(RANKS, sizeof *records);
  ru_rank_view *views = calloc(RANKS, sizeof *views);
  if (!records || !views)
    abort();
  for (int rank = 0; rank < RANKS; rank++) {
    int node = rank / PER_NODE;
    int local = rank % PER_NODE;
    int count = gpus_of(node);
    int ordinal = local % count;
    records[rank] = (ru_rank_record){
        .rank = rank,
        .local_rank = local,
        .local_size = PER_NODE,
        .node = node,
        .binding = {.ordinal = ordinal, .sharers = ordinal + count < PER_NODE ? 2 : 1},
        .device = gpu_of(node, ordinal),
        .device_count = count,
        .locality = {.numa = -1, .device_numa = -1}};
    name_node(node, records[rank].host);
    RU_FORMAT(records[rank].cpus, "%d-%d", 8 * local, (8 * local) + 7);
    ru_rank_view_fill(&views[rank], &records[rank]);
    ranks[rank] = &views[rank].rank;
  }
}

const runup_info *__real_runup_query(void);
static void make_up_info(void) {
  static runup_finding views[RU_MOST_FINDINGS];
  static ru_finding_lists lists[RU_MOST_FINDINGS];
  int count = 0;
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    for (const ru_finding *each = NULL; (each = ru_next_cause(&job.findings, id, each)); count++) {
      views[count] = ru_finding_view(id, each, &lists[count]);
      findings[count] = &views[count];
    }
  info = *__real_runup_query();
  info.size = RANKS;
  info.node_count = NODES;
  info.self = ranks[0];
  info.findings = findings;
}

const runup_info *__wrap_runup_query(void);
const runup_info *__wrap_runup_query(void) {
  return &info;
}

int main(int argc, char **argv) {
  is_sick = argc > 1 && strcmp(argv[1], "sick") == 0;
  job.settings.options.report = RUNUP_REPORT_SUMMARY;
  job.findings.node_count = NODES;
  for (; reductions.known < REDUCTIONS; reductions.known++)
    for (int node = 0; node < NODES; node++)
      play_until_stopped(node);
  play_until_stopped(0);
  make_up_ranks();
  make_up_info();
  const runup_level *const no_levels[] = {NULL};
  doctor_report report = {json_object(), &(runup_network){"unknown", no_levels}, ranks, true};
  print_verdict(stdout, false, false);
  bool is_printed = print_report(stdout, &report, false);
  json_decref(report.json);
  return is_printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
