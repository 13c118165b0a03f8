#include "cli/plan/slurm_binding.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum { NO_LIST, MASKS, CPU_NUMBERS } list_kind;

/* Text that is copied from a job script may bring its quotes and its continued lines along. */
static const char blanks[] = " \t\n\v\f\r\"'\\";

static char *trim(char *text) {
  text += strspn(text, blanks);
  size_t length = strlen(text);
  while (length > 0 && strchr(blanks, text[length - 1]))
    length--;
  text[length] = '\0';
  return text;
}

bool slurm_is_cpu_bind(const char *text) {
  text += strspn(text, blanks);
  return isalpha((unsigned char)text[strspn(text, "0123456789")]) || ru_starts_with(text, "--");
}

static char *skip_option_name(char *text) {
  text += strspn(text, blanks);
  size_t length = strcspn(text, "= \t");
  if (!ru_span_is_one_of((ru_span){text, length}, "--cpu-bind,--cpu_bind"))
    return text;
  text += length + strspn(text + length, blanks);
  return text + (*text == '=');
}

static const char *read_cpu_number(const char *text, ru_cpus *cpus) {
  bool is_hex = text[0] == '0' && ru_upper(text[1]) == 'X';
  const char *digits = is_hex ? text + 2 : text;
  if (!*digits || digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")])
    return "map_cpu takes one CPU number for each rank";
  long cpu = strtol(digits, NULL, is_hex ? 16 : 10);
  if (cpu >= RU_MAX_CPUS)
    return "CPU numbers end at 4095";
  *cpus = (ru_cpus){0};
  ru_cpus_add(cpus, (int)cpu);
  return NULL;
}

/* These two return NULL, or what is wrong. */
static const char *read_entry(char *entry, list_kind kind, slurm_cpu_list *list) {
  const char *value = trim(strsep(&entry, "*"));
  int repeats = 1;
  if (entry && (!ru_parse_count(ru_trim(entry), &repeats) || repeats < 1))
    return "a count from 1 must follow the '*'";
  ru_cpus cpus;
  const char *problem =
      kind == MASKS ? ru_cpus_parse_mask(value, &cpus) : read_cpu_number(value, &cpus);
  if (problem)
    return problem;
  if (repeats > SLURM_MAX_ENTRIES - list->count)
    return "a list has at most 4096 entries";
  while (repeats-- > 0)
    list->at[list->count++] = cpus;
  return NULL;
}

static const char *read_item(char *item, list_kind *kind, slurm_cpu_list *list) {
  if (!*item || ru_span_is_one_of(ru_trim(item), "v,verbose,q,quiet"))
    return NULL;
  if (*kind == NO_LIST) {
    ru_span name = ru_trim(strsep(&item, ":="));
    if (ru_span_is_one_of(name, "mask_cpu,maskcpu"))
      *kind = MASKS;
    else if (ru_span_is_one_of(name, "map_cpu,mapcpu"))
      *kind = CPU_NUMBERS;
    else
      return "a list in Slurm's form must start with mask_cpu: or map_cpu:";
  }
  return item && *trim(item) ? read_entry(item, *kind, list) : NULL;
}

bool slurm_read_cpu_bind(char *text, slurm_cpu_list *list) {
  list_kind kind = NO_LIST;
  list->count = 0;
  for (char *rest = skip_option_name(text); rest;) {
    char *item = trim(strsep(&rest, ","));
    RU_FORMAT_PRINTABLE(list->problem, "\"%.*s\" is bad: ", RU_QUOTE(ru_trim(item)));
    const char *problem = read_item(item, &kind, list);
    if (problem) {
      RU_APPEND(list->problem, "%s", problem);
      return false;
    }
  }
  RU_FORMAT(list->problem, "%s", list->count > 0 ? "" : "the list is empty");
  return list->count > 0;
}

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

bool slurm_print_options(const runup_rank *const *ranks, bool were_pinned, FILE *out) {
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
