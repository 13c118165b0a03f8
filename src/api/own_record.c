#include "api/own_record.h"

#include <string.h>

ru_rank_record ru_own_record(const ru_job *job) {
  const ru_placement *placement = &job->placement;
  const ru_node *node = &job->node;
  bool has_node = node->comm.size > 0;
  bool has_device = placement->binding.ordinal >= 0;
  ru_rank_record record;
  memset(&record, 0, sizeof record); /* its padding is sent too */
  record.rank = ru_job_rank(job);
  record.local_rank = has_node ? node->comm.rank : job->launch.local_rank;
  record.local_size = has_node ? node->comm.size : job->launch.local_size;
  record.node = has_node ? node->ring.index : -1;
  ru_host_name(record.host);
  ru_cpus_format(&placement->cpus.affinity.given, record.cpus, sizeof record.cpus);
  const char *otherwise = RUNUP_HAVE_MPI ? "MPI" : "none";
  RU_FORMAT(record.local_rank_source, "%s",
            placement->binding.by_launcher ? job->launch.variable : otherwise);
  record.binding = placement->binding;
  record.device_count = job->devices.count;
  if (has_device)
    record.device = job->devices.at[placement->binding.ordinal];
  record.locality = placement->survey.ranks ? placement->survey.localities[node->comm.rank]
                                            : ru_locality_of(NULL, NULL, "", 0);
  record.locality.far = record.locality.far && has_device; /* an optional GPU may be given up */
  record.further_count = has_device ? placement->chosen.count - 1 : 0;
  if (placement->card.variables[0] && placement->card.choice.name[0])
    RU_FORMAT(record.locality.card, "%s", placement->card.choice.name);
  RU_FORMAT(record.memory_domains, "%s", placement->memory.domains);
  const size_t room = sizeof record.card_variables - sizeof "...";
  RU_FORMAT(record.card_variables, "%.*s%s", (int)room, placement->card.variables,
            strlen(placement->card.variables) > room ? "..." : "");
  return record;
}

ru_further_device ru_own_further_device(const ru_job *job, int place) {
  const ru_placement *placement = &job->placement;
  int ordinal = placement->chosen.at[place];
  ru_further_device further = {ordinal, placement->binding.sharers, -1, job->devices.at[ordinal]};
  if (placement->survey.ranks && place <= placement->survey.further_room) {
    further.sharers = ru_ranks_on_device(&placement->survey, &job->node, &further.device).count;
    further.numa = ru_further_of(&placement->survey, job->node.comm.rank)[place - 1].numa;
  }
  return further;
}
