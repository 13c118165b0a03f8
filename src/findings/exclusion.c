#include "findings/exclusion.h"

#include <string.h>

/* Flux comes last, since it often runs inside another scheduler's job, which owns the hosts. */
ru_scheduler ru_find_scheduler(ru_env env) {
  if (ru_env_value(env, "SLURM_JOB_ID"))
    return RU_SLURM;
  if (ru_env_value(env, "LSB_JOBID"))
    return RU_LSF;
  return ru_env_value(env, "FLUX_JOB_ID") ? RU_FLUX : RU_NO_SCHEDULER;
}

/* Slurm knows a node by its name without the domain. */
static ru_host_set without_domains(const ru_host_set *hosts) {
  ru_host_set cut = *hosts;
  for (int i = 0; i < cut.range_count; i++)
    cut.ranges[i].stem[strcspn(cut.ranges[i].stem, ".")] = '\0';
  return cut;
}

static void append_each_name(const ru_host_set *hosts, const char *separator, char *line,
                             size_t capacity) {
  const char *before = "";
  for (const ru_host_range *each = hosts->ranges; each < hosts->ranges + hosts->range_count; each++)
    for (int number = each->first; number <= each->last && strlen(line) + 1 < capacity; number++) {
      ru_append(line, capacity, "%s%s", before, ru_host_in(each, number).text);
      before = separator;
    }
}

/* LSF has no ranges. Its line has no blanks in the list, so that wrapping leaves that whole. */
static void append_for_lsf(const ru_host_set *hosts, char *line, size_t capacity) {
  ru_append(line, capacity, "bsub -R \"select[hname!='");
  append_each_name(hosts, "'&&hname!='", line, capacity);
  ru_append(line, capacity, "']\"");
}

/* Slurm 22.05 refuses a range with text after it, as in gpu[1-2]a. */
static void append_for_slurm(const ru_host_set *hosts, char *line, size_t capacity) {
  bool has_suffix = false;
  for (const ru_host_range *each = hosts->ranges; each < hosts->ranges + hosts->range_count; each++)
    has_suffix |= each->digits > 0 && each->stem[each->at] != '\0';
  ru_append(line, capacity, "sbatch --exclude='");
  if (has_suffix)
    append_each_name(hosts, ",", line, capacity);
  else
    ru_append(line, capacity, "%s", ru_host_set_to_text(hosts).text);
  ru_append(line, capacity, "'");
}

void ru_append_exclusion(ru_scheduler scheduler, const ru_host_set *hosts, char *text,
                         size_t capacity) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-,[]";
  ru_host_set named = scheduler == RU_SLURM ? without_domains(hosts) : *hosts;
  ru_text list = ru_host_set_to_text(&named);
  if (scheduler == RU_NO_SCHEDULER || list.text[strspn(list.text, plain)] ||
      !ru_host_set_is_whole(&named))
    return;
  ru_long_text line;
  RU_FORMAT(line.text,
            " To avoid %s: ", ru_host_set_count(hosts) == 1 ? "the node" : "these nodes");
  if (scheduler == RU_LSF)
    append_for_lsf(&named, line.text, sizeof line.text);
  else if (scheduler == RU_SLURM)
    append_for_slurm(&named, line.text, sizeof line.text);
  else
    RU_APPEND(line.text, "flux batch --requires=-host:'%s'", list.text);
  if (strlen(text) + strlen(line.text) < capacity)
    ru_append(text, capacity, "%s", line.text + (text[0] ? 0 : 1));
}
