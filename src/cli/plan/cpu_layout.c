#include "cli/plan/cpu_layout.h"

#include <sys/param.h>

/* NULL if the node has no such domain with CPUs. */
static const ru_domain *domain_numbered(const ru_topology *node, int number) {
  for (int i = 0; i < node->domain_count; i++)
    if (node->domains[i].number == number)
      return &node->domains[i];
  return NULL;
}

static bool replace_domains(cpu_bind *bind, const ru_topology *node) {
  for (ru_cpus *entry = bind->at; entry < bind->at + bind->count; entry++) {
    ru_cpus cpus = {0};
    RU_EACH_CPU(number, entry) {
      const ru_domain *domain = domain_numbered(node, number);
      if (!domain) {
        RU_FORMAT(bind->problem, "the node has no NUMA domain %d with CPUs", number);
        return false;
      }
      ru_cpus_add_all(&cpus, &domain->cpus);
    }
    *entry = cpus;
  }
  return true;
}

typedef struct {
  const ru_topology *node;
  bind_form form;
  const ru_domain *domain_of[RU_MAX_CPUS];
  ru_cpus taken;
  int package; /* that Slurm takes from next */
} dealer;

/* PALS counts up, in CPUs or in cores. Slurm uses up a core and then a socket before the next. */
static long place_in_line(const dealer *deal, int cpu) {
  if (deal->form == BIND_PALS_DEPTH)
    return cpu;
  int sockets_away = (deal->domain_of[cpu]->package - deal->package + RU_MAX_CPUS) % RU_MAX_CPUS;
  return (deal->form == BIND_PALS_CORE ? 0 : (long)sockets_away * RU_MAX_CPUS) +
         deal->node->core_of[cpu];
}

/* -1 if all are taken. */
static int next_cpu(const dealer *deal) {
  int next = -1;
  for (int cpu = 0; cpu < RU_MAX_CPUS; cpu++)
    if (deal->domain_of[cpu] && !ru_cpus_has(&deal->taken, cpu) &&
        (next < 0 || place_in_line(deal, cpu) < place_in_line(deal, next)))
      next = cpu;
  return next;
}

/* A number for the core, domain or socket of a CPU, whichever the form binds to. */
static int unit_of(const dealer *deal, int cpu) {
  if (deal->form == BIND_CORES || deal->form == BIND_PALS_CORE)
    return deal->node->core_of[cpu];
  if (deal->form == BIND_DOMAINS)
    return deal->domain_of[cpu]->number;
  return deal->form == BIND_SOCKETS ? deal->domain_of[cpu]->package : cpu;
}

static bool deal_to_rank(dealer *deal, int share, ru_cpus *cpus) {
  *cpus = (ru_cpus){0};
  for (int i = 0; i < share; i++) {
    int cpu = next_cpu(deal);
    if (cpu < 0)
      return false;
    deal->package = deal->domain_of[cpu]->package;
    ru_cpus_add(&deal->taken, cpu);
    for (int other = 0; other < RU_MAX_CPUS; other++)
      if (deal->domain_of[other] && unit_of(deal, other) == unit_of(deal, cpu))
        ru_cpus_add(cpus, other);
    if (deal->form == BIND_PALS_CORE || (deal->form == BIND_CORES && i == share - 1))
      ru_cpus_add_all(&deal->taken, cpus);
  }
  deal->package++; /* Slurm's default is to give the sockets a rank each in turn */
  return true;
}

static int even_share(const ru_topology *node, bind_form form, int rank_count) {
  bool counts_threads = form != BIND_PALS_DEPTH && form != BIND_PALS_CORE;
  int threads = counts_threads ? ru_cpus_count(&node->cpus) / node->core_count : 1;
  return MAX(1, node->core_count / rank_count * threads);
}

static bool deal_to_ranks(cpu_bind *bind, const ru_topology *node, int rank_count, int share) {
  dealer deal = {.node = node, .form = bind->form};
  for (const ru_domain *domain = node->domains; domain < node->domains + node->domain_count;
       domain++)
    RU_EACH_CPU(cpu, &domain->cpus) {
      deal.domain_of[cpu] = domain;
    }
  for (; bind->count < rank_count; bind->count++)
    if (!deal_to_rank(&deal, share, &bind->at[bind->count])) {
      RU_FORMAT(bind->problem,
                "the node has too few CPUs for %d ranks with %d each: it has %d, in %d cores",
                rank_count, share, ru_cpus_count(&node->cpus), node->core_count);
      return false;
    }
  return true;
}

bool cpu_layout(cpu_bind *bind, const ru_topology *node, int rank_count, int share) {
  for (; bind->form == BIND_DOMAIN_BY_RANK && bind->count < node->domain_count; bind->count++) {
    bind->at[bind->count] = (ru_cpus){0};
    ru_cpus_add(&bind->at[bind->count], bind->count);
  }
  if (bind->count > 0)
    return replace_domains(bind, node);
  return deal_to_ranks(bind, node, rank_count,
                       share ? share : even_share(node, bind->form, rank_count));
}
