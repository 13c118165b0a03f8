#include "network/network.h"

#include "network/mesh.h"
#include "startup/lifecycle.h"
#include "util/agree.h"

#include <stdlib.h>
#include <string.h>

static const runup_level *const no_levels[] = {NULL};
static const runup_network unknown = {"unknown", no_levels};

static struct {
  bool done;
  runup_network network;
  runup_level levels[RU_MAX_LEVELS];
  const runup_level *list[RU_MAX_LEVELS + 1];
} survey;

static ru_position from_file(const char *path, ru_position (*parse)(const char *)) {
  char name[RU_HOST_NAME_SIZE];
  ru_read_line(path, "", name, sizeof name);
  return parse(name);
}

static ru_position from_mesh(const ru_job *job) {
  int xyz[3];
  if (!RUNUP_HAVE_MPI || job->group.size == 0 || !ru_mesh_coordinates(xyz))
    return (ru_position){.source = RU_POSITION_UNKNOWN};
  return ru_position_from_mesh(xyz[0], xyz[1], xyz[2]);
}

/* A node with an xname is a Cray EX, which has no mesh whatever its PMI answers. */
ru_position ru_locate_node(const ru_job *job) {
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  const ru_position sources[] = {
      from_file("/etc/cray/xname", ru_position_from_xname), ru_position_from_xname(host),
      from_mesh(job), from_file("/proc/cray_xt/cname", ru_position_from_cname),
      ru_position_from_slurm(ru_env_value(ru_environ(), "SLURM_TOPOLOGY_ADDR"),
                             ru_env_value(ru_environ(), "SLURM_TOPOLOGY_ADDR_PATTERN"),
                             job->launch.launcher == RU_LAUNCHER_SLURM ? NULL : host)};
  int first = 0;
  while (first < RU_COUNT(sources) - 1 && sources[first].level_count == 0)
    first++;
  return sources[first];
}

typedef struct span {
  int level_count;
  int counts[RU_MAX_LEVELS];
} span;

/* Levels are counted only if every position is like rank 0's, so any rank's can name them. */
static void keep(const ru_position *own, const span *found) {
  for (int level = 0; level < found->level_count; level++) {
    survey.levels[level] = (runup_level){ru_level_name(own->kinds[level]), found->counts[level]};
    survey.list[level] = &survey.levels[level];
  }
  survey.network = (runup_network){
      ru_position_source_name(found->level_count ? own->source : RU_POSITION_UNKNOWN), survey.list};
  survey.done = true;
}

static runup_status count_levels(const ru_job *job) {
  ru_group group = job->group.size > 0 ? job->group : (ru_group){.size = 1};
  ru_position own = ru_locate_node(job);
  ru_position *all = calloc(group.rank == 0 ? (size_t)group.size : 1, sizeof *all);
  if (!ru_all(group, all != NULL) || !all) {
    free(all);
    return ru_fail(RUNUP_ERR_MEMORY, "runup: no host memory for the positions of %d ranks.",
                   group.size);
  }
  span found = {0};
  ru_comm_gather(group, &own, all, sizeof own);
  if (group.rank == 0)
    found.level_count = ru_positions_span(all, group.size, found.counts);
  free(all);
  ru_comm_broadcast(group, &found, sizeof found);
  if (group.size > 1 && ru_comm_failure())
    return ru_fail(RUNUP_ERR_MPI, "runup: the network cannot be surveyed (%s).", ru_comm_failure());
  keep(&own, &found);
  return RUNUP_OK;
}

runup_status ru_survey_network(const ru_job *job, const runup_network **network) {
  runup_status status = survey.done ? RUNUP_OK : count_levels(job);
  *network = status == RUNUP_OK ? &survey.network : &unknown;
  return status;
}

void ru_network_forget(void) {
  memset(&survey, 0, sizeof survey);
}

runup_status runup_survey_network(const runup_network **network) {
  const runup_network *unwanted = NULL;
  if (!network)
    network = &unwanted; /* the other ranks still need this one's position */
  *network = &unknown;
  const ru_job *job = ru_job_for_collective("runup_survey_network", true);
  return job ? ru_survey_network(job, network) : RUNUP_ERR_STATE;
}
