#include "report/record.h"

#include "placement/offers.h"

#include <string.h>

void ru_rank_record_fill(ru_rank_record *record, const ru_job *job) {
  bool has_node = job->node.group.size > 0;
  memset(record, 0, sizeof *record);
  record->rank = ru_job_rank(job);
  record->local_rank = has_node ? job->node.group.rank : job->launch.local_rank;
  record->local_size = has_node ? job->node.group.size : job->launch.local_size;
  record->node = has_node ? job->node.ring.index : -1;
  ru_host_name(record->host);
  ru_cpus_format(&job->placement.affinity.given, record->cpus, sizeof record->cpus);
  if (job->binding.by_launcher)
    RU_FORMAT(record->local_rank_source, "%s", job->launch.variable);
  else
    RU_FORMAT(record->local_rank_source, "%s", RUNUP_HAVE_MPI ? "MPI" : "none");
  record->binding = job->binding;
  record->device_count = job->gpu.count;
  if (ru_job_device(job))
    record->device = *ru_job_device(job);
  RU_FORMAT(record->xnack, "%s", ru_device_xnack(&record->device, ru_environ()));
  record->site =
      job->node.formed ? job->node.sites[job->node.group.rank] : ru_site_of(NULL, NULL, "", 0);
  record->site.far = record->site.far && ru_job_device(job); /* an optional GPU may be given up */
}

void ru_rank_view_fill(ru_rank_view *view, const ru_rank_record *record) {
  static const char *const plannings[] = {"none", "meeting", "mpi"};
  const ru_device *device = &record->device;
  view->device = (runup_device){.index = record->binding.ordinal,
                                .count = record->device_count,
                                .name = device->name,
                                .uuid = device->uuid,
                                .pci = device->pci,
                                .architecture = device->architecture,
                                .major = device->major,
                                .minor = device->minor,
                                .memory_bytes = device->memory_bytes,
                                .ranks = record->binding.sharers,
                                .numa = record->site.device_numa,
                                .xnack = record->xnack};
  view->rank = (runup_rank){.rank = record->rank,
                            .local_rank = record->local_rank,
                            .local_size = record->local_size,
                            .node = record->node,
                            .host = record->host,
                            .cpus = record->cpus,
                            .local_rank_source = record->local_rank_source,
                            .binding = ru_binding_method_name(record->binding.method),
                            .bound_before_mpi = record->binding.before_mpi,
                            .device = record->binding.ordinal >= 0 ? &view->device : NULL,
                            .planning = plannings[record->binding.planning],
                            .numa = record->site.numa,
                            .cores = record->site.cores,
                            .network_card = record->site.card,
                            .far = record->site.far};
}
