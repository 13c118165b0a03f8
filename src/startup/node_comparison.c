/* Compares the job's nodes with each other, and names the odd ones. */
#include "startup/steps.h"

#include "network/census.h"
#include "vendor/masks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  GPU_COUNT,
  GPU_MODEL,
  GPU_MEMORY,
  HOST_MEMORY,
  DRIVER,
  MPI,
  FIRST_LIBRARY,
  TRAITS = FIRST_LIBRARY + 8
};

static const char *name_of(int trait) {
  static const char *const names[] = {
      [GPU_COUNT] = "number of GPUs", [GPU_MODEL] = "GPU model", [GPU_MEMORY] = "GPU memory",
      [HOST_MEMORY] = "memory",       [DRIVER] = "driver",       [MPI] = "libraries"};
  return names[MIN(trait, MPI)];
}

/* ---- What this node has ---- */

/* A rank may see only some of its node's GPUs, so the ranks merge this. */
typedef struct gpu_summary {
  int count;       /* the most that one rank sees */
  int ranks;       /* that see any */
  int first_local; /* the first of those, which reports for the node */
  size_t least_bytes;
  char first_model[sizeof((ru_device *)0)->name], last_model[sizeof((ru_device *)0)->name];
} gpu_summary;

static void merge_summaries(const void *lower, void *higher, size_t bytes) {
  const gpu_summary *from = lower;
  gpu_summary *to = higher;
  if (from->count == 0)
    return;
  if (to->count == 0) {
    memcpy(to, from, bytes);
    return;
  }
  to->ranks += from->ranks;
  to->first_local = from->first_local;
  to->count = MAX(to->count, from->count);
  to->least_bytes = MIN(to->least_bytes, from->least_bytes);
  if (strcmp(from->first_model, to->first_model) < 0)
    RU_FORMAT(to->first_model, "%s", from->first_model);
  if (strcmp(from->last_model, to->last_model) > 0)
    RU_FORMAT(to->last_model, "%s", from->last_model);
}

/* Collective over the node. */
static gpu_summary summarise_gpus(const ru_job *job) {
  gpu_summary all;
  memset(&all, 0, sizeof all); /* its padding is sent too */
  for (int i = 0; i < job->devices.count; i++) {
    gpu_summary one = {job->devices.count, .least_bytes = job->devices.at[i].memory_bytes};
    RU_FORMAT(one.first_model, "%s", job->devices.at[i].name);
    RU_FORMAT(one.last_model, "%s", job->devices.at[i].name);
    merge_summaries(&one, &all, sizeof all);
  }
  if (all.count > 0) {
    all.ranks = 1;
    all.first_local = job->node.comm.rank;
  }
  ru_comm_merge(job->node.comm, &all, sizeof all, merge_summaries);
  return all;
}

/* A node without a GPU has a finding of its own, or wants none. */
static void describe_gpus(const gpu_summary *all, ru_trait *traits) {
  if (all->count == 0)
    return;
  RU_FORMAT(traits[GPU_COUNT].text, "%d GPU%s", all->count, all->count == 1 ? "" : "s");
  traits[GPU_COUNT].amount = all->count;
  RU_FORMAT(traits[GPU_MODEL].text, "%s", all->first_model);
  if (strcmp(all->first_model, all->last_model) != 0)
    RU_APPEND(traits[GPU_MODEL].text, " with %s", all->last_model);
  RU_FORMAT(traits[GPU_MEMORY].text, "%zu MiB on its smallest GPU", all->least_bytes >> 20);
  traits[GPU_MEMORY].amount = (double)all->least_bytes;
}

/* By file name alone, since some sites copy libraries to a folder of each node. */
static ru_trait *describe_libraries(const char *list, ru_trait *next, const ru_trait *end) {
  for (ru_span start; next < end && ru_next_item(&list, &start); next++) {
    ru_text name;
    RU_FORMAT(name.text, "%.*s", (int)start.length, start.start);
    char *path = ru_real_path_of_library(name.text);
    if (path)
      RU_FORMAT(next->text, "%s", strrchr(path, '/') + 1);
    free(path);
  }
  return next;
}

static void describe_host(const ru_job *job, ru_trait *traits) {
  char kibibytes[32] = "";
  /* A node of I/O servers beside GPU nodes is not meant to be like them. */
  if (job->devices.count > 0 || !job->has_host_ranks)
    ru_read_line("/proc/meminfo", "MemTotal:", kibibytes, sizeof kibibytes);
  traits[HOST_MEMORY].amount = (double)strtoll(kibibytes, NULL, 10);
  if (traits[HOST_MEMORY].amount > 0)
    RU_FORMAT(traits[HOST_MEMORY].text, "%.0f MiB of memory", traits[HOST_MEMORY].amount / 1024);
  RU_FORMAT(traits[MPI].text, "%s %s", job->mpi.name, job->mpi.version);
  ru_trait *next = describe_libraries("libmpi.,libmpich.,libucp.,libfabric.",
                                      traits + FIRST_LIBRARY, traits + TRAITS);
  if (job->devices.count == 0)
    return;
  RU_FORMAT(traits[DRIVER].text, "%s", job->devices.versions);
  describe_libraries(ru_backend->reported_libraries, next, traits + TRAITS);
}

/* ---- How it differs ---- */

/* The variable, if the rank sees as many GPUs as a mask lists, so that none is missing. */
static const char *mask_that_is_met(const ru_job *job) {
  ru_masks masks = ru_masks_read(ru_backend, ru_environ());
  if (masks.runtime && ru_count_items(masks.runtime) <= job->devices.count)
    return masks.runtime_variable;
  if (masks.driver && ru_count_items(masks.driver) <= job->devices.count)
    return masks.driver_variable;
  return NULL;
}

/* A node that has more than the others is not the sick one, however few are like it. */
static bool is_to_blame(const ru_trait *own, const ru_census *census) {
  const ru_census_entry *commonest = ru_census_commonest(census);
  if (own->amount > 0)
    return own->amount < commonest->trait.amount;
  return commonest->nodes > MAX(1, ru_census_count(census, own));
}

static void append_difference(const ru_trait *own, const char *mask, const ru_census *census,
                              char seen[RU_SENTENCES_SIZE]) {
  const size_t capacity = RU_SENTENCES_SIZE;
  const ru_census_entry *commonest = ru_census_commonest(census);
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  ru_append(seen, capacity, "%s has %s%s%s, where %s", seen[0] ? " It" : host, own->text,
            mask ? " in " : "", mask ? mask : "", commonest->host);
  if (commonest->nodes > 1)
    ru_append(seen, capacity, " and %s%d more", census->may_be_low ? "at least " : "",
              commonest->nodes - 1);
  ru_append(seen, capacity, " %s %s.", commonest->nodes > 1 ? "have" : "has",
            commonest->trait.text);
}

static void raise_differences(ru_job *job, int gpu_ranks, const ru_trait *traits,
                              const ru_census *censuses) {
  char seen[RU_SENTENCES_SIZE] = "";
  char names[RU_SENTENCES_SIZE / 4] = "";
  const char *latest_name = NULL;
  bool is_blamed = false;
  for (int trait = 0; trait < TRAITS; trait++) {
    const ru_census_entry *commonest = ru_census_commonest(&censuses[trait]);
    if (!traits[trait].text[0] || ru_traits_match(&traits[trait], &commonest->trait))
      continue;
    /* A scheduler that hands out GPUs by the job gives a node with fewer ranks fewer of them. */
    const char *mask = trait == GPU_COUNT ? mask_that_is_met(job) : NULL;
    if (mask && gpu_ranks != commonest->ranks)
      continue;
    append_difference(&traits[trait], mask, &censuses[trait], seen);
    if (name_of(trait) != latest_name)
      RU_APPEND(names, "%s%s", latest_name ? ", " : "", name_of(trait));
    latest_name = name_of(trait);
    is_blamed |= !mask && is_to_blame(&traits[trait], &censuses[trait]);
  }
  if (!seen[0])
    return;
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "If the nodes should be alike, have this checked%s: %s.",
            is_blamed ? "" : " on all of them", names);
  ru_raise(&job->findings, RU_NODES_DIFFER, RUNUP_SEVERITY_WARNING, remedy, "%s", seen);
  if (is_blamed)
    ru_blame_host(&job->findings, RU_NODES_DIFFER);
}

/* A job on unlike nodes may be healthy, so this is told only to those who ask for a report. The
 * ranks have agreed on that setting. */
void ru_compare_nodes(ru_job *job) {
  static ru_trait traits[TRAITS]; /* these two are too large for a small stack */
  static ru_census censuses[TRAITS];
  if (job->node.ring.count < 2 || job->settings.options.report < RUNUP_REPORT_SUMMARY)
    return;
  memset(traits, 0, sizeof traits);
  memset(censuses, 0, sizeof censuses);
  gpu_summary gpus = summarise_gpus(job);
  bool reports_for_node = job->node.comm.rank == gpus.first_local;
  if (reports_for_node) {
    describe_gpus(&gpus, traits);
    describe_host(job, traits);
  }
  for (int trait = 0; reports_for_node && trait < TRAITS; trait++) {
    ru_census_entry *own = censuses[trait].entries;
    *own = (ru_census_entry){traits[trait], traits[trait].text[0] != '\0', .ranks = gpus.ranks};
    ru_host_name(own->host);
  }
  ru_comm_merge(job->comm, censuses, sizeof censuses, ru_merge_censuses);
  if (reports_for_node)
    raise_differences(job, gpus.ranks, traits, censuses);
}
