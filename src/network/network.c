#include "network/network.h"

#include "base/error.h"
#include "base/system.h"
#include "mesh/mesh.h"

#include <stdlib.h>

static ru_position from_file(const char *path, ru_position (*parse)(const char *)) {
  char name[RU_HOST_NAME_SIZE];
  ru_read_line(path, "", name, sizeof name);
  return parse(name);
}

static ru_position from_mesh(ru_comm job) {
  int xyz[3];
  if (!RUNUP_HAVE_MPI || job.size == 0 || !ru_mesh_coordinates(xyz))
    return (ru_position){.source = RU_POSITION_UNKNOWN};
  return ru_position_from_mesh(xyz[0], xyz[1], xyz[2]);
}

/* A node with an xname is a Cray EX, which has no mesh whatever its PMI answers. */
ru_position ru_locate_node(ru_comm job, const ru_launch *launch) {
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  const ru_position sources[] = {
      from_file("/etc/cray/xname", ru_position_from_xname), ru_position_from_xname(host),
      from_mesh(job), from_file("/proc/cray_xt/cname", ru_position_from_cname),
      ru_position_from_slurm(ru_env_value(ru_environ(), "SLURM_TOPOLOGY_ADDR"),
                             ru_env_value(ru_environ(), "SLURM_TOPOLOGY_ADDR_PATTERN"),
                             launch->is_srun ? NULL : host)};
  int first = 0;
  while (first < RU_COUNT(sources) - 1 && sources[first].level_count == 0)
    first++;
  return sources[first];
}

runup_status ru_survey_network(ru_comm job, const ru_launch *launch, ru_network *network) {
  ru_position own = ru_locate_node(job, launch);
  job = ru_comm_or_alone(job);
  ru_position *all = calloc(job.rank == 0 ? (size_t)job.size : 1, sizeof *all);
  if (!ru_all(job, all != NULL) || !all) {
    free(all);
    return ru_fail(RUNUP_ERR_MEMORY, "runup: no host memory for the positions of %d ranks.",
                   job.size);
  }
  struct {
    int level_count;
    int counts[RU_MAX_LEVELS];
  } span = {0};
  ru_comm_gather(job, &own, all, sizeof own);
  if (job.rank == 0)
    span.level_count = ru_positions_span(all, job.size, span.counts);
  free(all);
  ru_comm_broadcast(job, 0, &span, sizeof span);
  if (job.size > 1 && ru_comm_failure(job))
    return ru_fail(RUNUP_ERR_MPI, "runup: the network cannot be surveyed (%s).",
                   ru_comm_failure(job));
  /* Levels are counted only if all ranks have the same kinds, so this rank's can name them. */
  *network = (ru_network){
      .view = {ru_position_source_names[span.level_count ? own.source : RU_POSITION_UNKNOWN],
               network->list}};
  for (int level = 0; level < span.level_count; level++) {
    network->levels[level] = (runup_level){ru_level_names[own.kinds[level]], span.counts[level]};
    network->list[level] = &network->levels[level];
  }
  return RUNUP_OK;
}
