#include "report/text_report.h"

#include "base/text.h"

#include <string.h>

typedef struct writer {
  ru_line_sink sink;
  bool shows_details;
  char line[RU_MESSAGE_SIZE];
} writer;

#define ADD(out, ...) RU_APPEND((out)->line, __VA_ARGS__)

static void end_line(writer *out) {
  if (out->line[0])
    out->sink.take(out->line, out->sink.context);
  out->line[0] = '\0';
}

#define LINE(out, ...) (end_line(out), ADD(out, __VA_ARGS__))
#define FIELD(out, label, ...) (LINE(out, "  %-16s", label), ADD(out, __VA_ARGS__))

static const char *plural(int count) {
  return count == 1 ? "" : "s";
}

static void write_software(writer *out, const runup_info *info) {
  LINE(out, "runup %s, %s back end, built with %s", info->version, info->backend, info->compiler);
  FIELD(out, "GPU runtime", "%s", info->gpu_runtime[0] ? info->gpu_runtime : "not used");
  if (!info->mpi_library[0])
    FIELD(out, "MPI", "not in this build");
  else if (info->size == 0)
    FIELD(out, "MPI", "%s %s, not started", info->mpi_library, info->mpi_version);
  else
    FIELD(out, "MPI", "%s %s, thread level %s", info->mpi_library, info->mpi_version,
          info->thread_level_name);
  const char *without = RUNUP_HAVE_KOKKOS ? "not loaded" : "not in this build";
  FIELD(out, "Kokkos", "%s", info->kokkos_version[0] ? info->kokkos_version : without);
}

static void write_job(writer *out, const runup_info *info) {
  const runup_rank *self = info->self;
  FIELD(out, "Job", "%d rank%s on %d node%s, %s", info->size, plural(info->size), info->node_count,
        plural(info->node_count), info->order_name);
  FIELD(out, "Binding", "%s", self->binding);
  if (self->device && info->mpi_library[0])
    ADD(out, ", %s MPI_Init", self->bound_before_mpi ? "before" : "after");
  if (!out->shows_details)
    return;
  ADD(out, "; local rank from %s", self->local_rank_source);
  if (strcmp(self->planning, "meeting") == 0)
    ADD(out, "; agreed among the node's ranks");
  else if (self->device && info->mpi_library[0])
    ADD(out, strcmp(self->planning, "mpi") == 0 ? "; agreed through MPI" : "; chosen alone");
}

static void write_network(writer *out, const runup_network *network) {
  if (!network->levels[0] && !out->shows_details)
    return;
  LINE(out, "  %-16s", "Network");
  for (const runup_level *const *each = network->levels; *each; each++) {
    const runup_level *level = *each;
    const char *ending = strcmp(level->name, "switch") == 0 ? "es" : "s";
    bool unchanged = level->count == 1 || strcmp(level->name, "chassis") == 0;
    ADD(out, "%s%d %s%s", each == network->levels ? "" : " > ", level->count, level->name,
        unchanged ? "" : ending);
  }
  ADD(out, network->levels[0] ? " (from %s)" : "position %s", network->source);
}

static const char *name_of(const runup_result *result) {
  return result->operation == RUNUP_OP_P2P ? result->route_name : result->operation_name;
}

static void write_each_result(writer *out, const runup_result *const *results) {
  for (; *results; results++) {
    const runup_result *result = *results;
    if (result->verdict == RUNUP_UNTESTED && result->operation != RUNUP_OP_P2P)
      continue;
    LINE(out, "    %-8s %-14s %s", result->memory_name, name_of(result), result->verdict_name);
    if (result->verdict == RUNUP_WORKS)
      ADD(out, " up to %s", ru_size_to_text(result->bytes).text);
    else if (result->verdict == RUNUP_BROKEN)
      ADD(out, " at %s: %s", ru_size_to_text(result->bytes).text, result->cause);
  }
}

/* One line for each kind of memory and verdict. The findings have the causes. */
static void write_results_briefly(writer *out, const runup_result *const *results) {
  static const char *const memory_labels[] = {[RUNUP_MEMORY_PLAIN] = "plain memory",
                                              [RUNUP_MEMORY_PROGRAM] = "program's own",
                                              [RUNUP_MEMORY_MANAGED] = "managed",
                                              [RUNUP_MEMORY_POOL] = "pool memory"};
  for (runup_memory memory = RUNUP_MEMORY_PLAIN; memory <= RUNUP_MEMORY_POOL; memory++)
    for (runup_verdict verdict = RUNUP_WORKS; verdict <= RUNUP_BROKEN; verdict++) {
      int count = 0;
      for (const runup_result *const *each = results; *each; each++) {
        if ((*each)->memory != memory || (*each)->verdict != verdict)
          continue;
        if (count++ == 0)
          LINE(out, "    %-14s%s: %s", memory_labels[memory], (*each)->verdict_name,
               name_of(*each));
        else
          ADD(out, ", %s", name_of(*each));
      }
    }
}

static bool any_is_broken(const runup_result *const *results) {
  while (*results && (*results)->verdict != RUNUP_BROKEN)
    results++;
  return *results != NULL;
}

static void write_device_buffers(writer *out, const runup_info *info, bool in_detail) {
  static const char *const claims[] = {[RUNUP_CLAIM_NONE] = "it does not say if it is GPU-aware",
                                       [RUNUP_CLAIM_NO] = "it is not GPU-aware",
                                       [RUNUP_CLAIM_YES] = "it is GPU-aware"};
  bool works_in_part = info->device_mpi == RUNUP_WORKS && any_is_broken(info->results);
  FIELD(out, "Device buffers", "%s%s: %s", info->device_mpi_name, works_in_part ? " in part" : "",
        info->device_mpi_reason);
  bool was_tried = info->self->device || info->device_mpi != RUNUP_UNTESTED; /* by other ranks */
  if (!was_tried || !info->mpi_library[0])
    return;
  if (out->shows_details)
    FIELD(out, "MPI's claim", "%s", claims[info->claim]);
  if (in_detail)
    write_each_result(out, info->results);
  else
    write_results_briefly(out, info->results);
}

static void write_times(writer *out, const runup_info *info) {
  LINE(out, "  %-16s", "Time in ms");
  for (const runup_step *const *step = info->steps; *step; step++)
    ADD(out, "%s%s %.1f", step == info->steps ? "" : ", ", (*step)->name, (*step)->seconds * 1e3);
}

static void add_rank(writer *out, const runup_rank *rank) {
  const runup_device *device = rank->device;
  ADD(out, "rank %d on %s, CPUs %s: ", rank->rank, rank->host, rank->cpus);
  if (device) {
    ADD(out, "device %d of %d, %s", device->index, device->count, device->name);
    if (device->major > 0)
      ADD(out, ", compute capability %d.%d", device->major, device->minor);
    ADD(out, " (%s), %s", device->architecture, device->pci);
  } else {
    ADD(out, "no device");
  }
  if (device && device->xnack[0])
    ADD(out, ", XNACK %s", device->xnack);
  for (int i = 1; device && rank->devices[i]; i++)
    ADD(out, "%s device %d, %s", i == 1 ? "; also" : ", and", rank->devices[i]->index,
        rank->devices[i]->pci);
  if (rank->numa >= 0)
    ADD(out, "; NUMA %d%s", rank->numa, rank->far ? ", far from its device" : "");
  if (rank->network_card[0])
    ADD(out, "; network card %s", rank->network_card);
  if (rank->card_variables[0])
    ADD(out, "; %s", rank->card_variables);
  if (rank->memory_domains[0])
    ADD(out, "; memory from NUMA %s first", rank->memory_domains);
}

void ru_write_rank(const runup_rank *rank, ru_line_sink sink) {
  writer out = {sink, true, "runup: "};
  add_rank(&out, rank);
  end_line(&out);
}

void ru_write_report(const runup_info *info, const runup_network *network,
                     const runup_rank *const *ranks, unsigned parts, ru_line_sink sink) {
  writer out = {sink, parts & RU_SHOW_DETAILS, ""};
  write_software(&out, info);
  if (info->size > 0)
    write_job(&out, info);
  write_network(&out, network);
  if (parts & RU_SHOW_DEVICE_BUFFERS)
    write_device_buffers(&out, info, ranks[0] != NULL);
  if (out.shows_details)
    write_times(&out, info);
  for (; *ranks; ranks++) {
    LINE(&out, "  ");
    add_rank(&out, *ranks);
  }
  end_line(&out);
}
