/* Writes the answers as queries.f90 does, and compares the two texts. */
#include <runup/runup.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int differs_in_c(const char *fortran);

static void describe_rank(FILE *out, const runup_rank *self) {
  static const runup_device none = {
      -1, .name = "", .uuid = "", .pci = "", .architecture = "", .numa = -1, .xnack = ""};
  const runup_device *gpu = self->device ? self->device : &none;
  fprintf(out, "%d|%d|%d|%d|%s|%s|%s|%s|%d|", self->rank, self->local_rank, self->local_size,
          self->node, self->host, self->cpus, self->local_rank_source, self->binding,
          self->bound_before_mpi);
  fprintf(out, "%d|%d|%s|%s|%s|%s|%d|%d|%zu|%d|", gpu->index, gpu->count, gpu->name, gpu->uuid,
          gpu->pci, gpu->architecture, gpu->major, gpu->minor, gpu->memory_bytes, gpu->ranks);
  fprintf(out, "%d|%s|%s|%d|%s|%s|%d|", gpu->numa, gpu->xnack, self->planning, self->numa,
          self->cores, self->network_card, self->far);
  fprintf(out, "%s|%s|", self->memory_domains, self->card_variables);
  for (const runup_device *const *each = self->devices; *each; each++)
    fprintf(out, "%d|%s|", (*each)->index, (*each)->pci);
}

static void describe(FILE *out, const runup_info *info) {
  fprintf(out, "%d|%s|%s|%s|%s|%s|%s|%s|%d|%s|%d|%s|%d|%d|%d|%s|%d|%s|%s|%s|%d|", info->started,
          info->version, info->backend, info->compiler, info->gpu_runtime, info->kokkos_version,
          info->mpi_library, info->mpi_version, info->thread_level, info->thread_level_name,
          info->order, info->order_name, info->size, info->node_count, info->claim,
          info->claim_name, info->device_mpi, info->device_mpi_name, info->device_mpi_reason,
          runup_last_error(),
          runup_verdict_of(RUNUP_MEMORY_PLAIN, RUNUP_OP_P2P, RUNUP_ROUTE_ON_NODE));
  describe_rank(out, info->self);
  for (const runup_finding *const *at = info->findings; *at; at++)
    fprintf(out, "%s|%d|%s|%s|%s|%d|%s|%s|%s|", (*at)->id, (*at)->severity, (*at)->severity_name,
            (*at)->step, (*at)->ranks, (*at)->rank_count, (*at)->host, (*at)->seen, (*at)->remedy);
  for (const runup_step *const *at = info->steps; *at; at++)
    fprintf(out, "%s|%d|", (*at)->name, (int)((*at)->seconds * 1e6));
}

int differs_in_c(const char *fortran) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  describe(out, runup_query());
  fclose(out);
  int differs = strcmp(text, fortran) != 0;
  if (differs)
    fprintf(stderr, "C:       %s\nFortran: %s\n", text, fortran);
  free(text);
  return differs;
}
