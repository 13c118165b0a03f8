#include "cli/plan/srun_options.h"

#include "base/cpus.h"

static bool all_have_every_core(const runup_rank *const *ranks) {
  int node_cores = 0;
  for (const runup_domain *const *domain = ranks[0]->hardware->domains; *domain; domain++)
    node_cores += (*domain)->core_count;
  for (; *ranks; ranks++) {
    ru_cpus cores;
    if (ru_cpus_parse((*ranks)->cores, &cores) || ru_cpus_count(&cores) != node_cores)
      return false;
  }
  return true;
}

static void print_cpu_masks(const runup_rank *const *ranks, FILE *out) {
  for (int r = 0; ranks[r]; r++) {
    ru_cpus cpus;
    char mask[RU_CPU_MASK_SIZE];
    (void)ru_cpus_parse(ranks[r]->cpus, &cpus);
    ru_cpus_format_mask(&cpus, mask);
    fprintf(out, "%s%s", r ? "," : "mask_cpu:", mask);
  }
}

static void print_gpu_masks(const runup_rank *const *ranks, FILE *out) {
  for (int r = 0; ranks[r]; r++) {
    unsigned mask = 0;
    for (const runup_device *const *device = ranks[r]->devices; *device; device++)
      mask |= 1U << (*device)->index;
    fprintf(out, "%s0x%x", r ? "," : "mask_gpu:", mask);
  }
}

bool srun_print_options(const runup_rank *const *ranks, bool were_pinned, FILE *out) {
  enum { GPU_MASK_BITS = 31 }; /* Slurm reads such a mask into an int */
  int device_count = ranks[0]->device->count;
  int rank_count = 0;
  bool has_several = false;
  for (; ranks[rank_count]; rank_count++)
    has_several = has_several || ranks[rank_count]->devices[1];
  if (has_several && device_count > GPU_MASK_BITS) {
    (void)fprintf(stderr, "runup: Slurm's mask_gpu holds %d devices, but the node has %d.\n",
                  GPU_MASK_BITS, device_count);
    return false;
  }
  fprintf(out, "--ntasks-per-node=%d --gpus-per-node=%d --cpu-bind=", rank_count, device_count);
  /* srun refuses a mask with CPUs that the job lacks, such as those kept for the system. */
  if (!were_pinned && all_have_every_core(ranks))
    fputs("none", out);
  else
    print_cpu_masks(ranks, out);
  fputs(" --gpu-bind=", out);
  if (has_several)
    print_gpu_masks(ranks, out);
  for (int r = 0; !has_several && r < rank_count; r++)
    fprintf(out, "%s%d", r ? "," : "map_gpu:", ranks[r]->device->index);
  fputc('\n', out);
  return true;
}
