/* SHIM_FAULT: an effect, and the filters that say which buffers it hits. */
#include "shim.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RULES = 9, EVERY = -1 };
enum { EARLY = 1, OTHER_DEVICE = 2, SWITCHED = 4, MULTIPLE = 8 };

typedef struct rule {
  shim_fault fault;
  long operations, routes, sides, kinds, conditions, mixed; /* sets: bit i is the i-th name below */
  long min, max, offset, rank, host, allocations, in_flight;
} rule;

static const char *const effect_names[] = {
    "correct", "host-copy", "own-block",  "touch",      "segfault", "abort",   "mpi-abort",
    "hang",    "slow",      "post-error", "wait-error", "zeros",    "nothing", "flip",
    "overrun", "wrap",      "late",       "pin",        "exit",     "stale",   NULL};
static const char *const operation_names[] = {
    "p2p", "allreduce", "bcast", "alltoall", "iallreduce", "ireduce", "ibcast", "put", "get", NULL};
static const char *const route_names[] = {"self", "on-node", "between-nodes", NULL};
static const char *const side_names[] = {"send", "receive", NULL};
static const char *const mixed_names[] = {"to-device", "to-host", NULL};
static const char *const kind_names[] = {"plain", "pool", "managed", "pinned", NULL};
static const char *const condition_names[] = {"early", "other-device", "switched", "multiple",
                                              NULL};

static rule rules[MAX_RULES];
static int rule_count;

void shim_die(const char *reason, const char *detail) {
  fprintf(stderr, "shim: %s: %s\n", reason, detail);
  abort();
}

static int index_of(const char *name, const char *const *names) {
  for (int i = 0; names[i]; i++)
    if (strcmp(name, names[i]) == 0)
      return i;
  shim_die("unknown word in a fault", name);
}

static long parse_value(char *text, const char *const *names) {
  long value = 0;
  if (names) {
    while (text)
      value |= 1L << index_of(strsep(&text, "+"), names);
    return value;
  }
  char *end = NULL;
  value = strtol(text, &end, 10);
  if (end == text || *end)
    shim_die("not a number", text);
  return value;
}

static void parse_filter(rule *into, const char *key, char *value) {
  const struct {
    const char *key;
    long *field;
    const char *const *names;
  } filters[] = {{"op", &into->operations, operation_names},
                 {"route", &into->routes, route_names},
                 {"side", &into->sides, side_names},
                 {"kind", &into->kinds, kind_names},
                 {"when", &into->conditions, condition_names},
                 {"mixed", &into->mixed, mixed_names},
                 {"min", &into->min, NULL},
                 {"max", &into->max, NULL},
                 {"offset", &into->offset, NULL},
                 {"rank", &into->rank, NULL},
                 {"host", &into->host, NULL},
                 {"allocations", &into->allocations, NULL},
                 {"in-flight", &into->in_flight, NULL},
                 {"code", &into->fault.code, NULL},
                 {"at", &into->fault.at, NULL},
                 {"ms", &into->fault.milliseconds, NULL}};
  for (size_t i = 0; i < sizeof filters / sizeof *filters; i++)
    if (strcmp(key, filters[i].key) == 0) {
      *filters[i].field = parse_value(value, filters[i].names);
      return;
    }
  shim_die("unknown filter in a fault", key);
}

static void parse_rule(const char *text) {
  char copy[512];
  snprintf(copy, sizeof copy, "%s", text);
  char *rest = copy;
  rule parsed = {.fault = {index_of(strsep(&rest, ","), effect_names), MPI_ERR_COUNT, -1, 100},
                 .operations = EVERY,
                 .routes = EVERY,
                 .sides = EVERY,
                 .kinds = SIM_ON_DEVICE | SIM_MANAGED,
                 .max = LONG_MAX,
                 .rank = EVERY};
  while (rest) {
    char *value = strsep(&rest, ",");
    const char *key = strsep(&value, "=");
    if (!value)
      shim_die("a filter needs a value", key);
    const char *switch_value = getenv(value);
    if (strcmp(key, "unless") != 0)
      parse_filter(&parsed, key, value);
    else if (switch_value && strcmp(switch_value, "1") == 0)
      return;
  }
  rules[rule_count++] = parsed;
}

void shim_read_rules(void) {
  rule_count = 0;
  for (int i = 1; i <= MAX_RULES; i++) {
    char name[32];
    snprintf(name, sizeof name, "SHIM_FAULT%.0d", i == 1 ? 0 : i);
    const char *text = sim_setting(name);
    if (text && *text)
      parse_rule(text);
  }
}

bool shim_has_mixed_rule(void) {
  for (int i = 0; i < rule_count; i++)
    if (rules[i].mixed)
      return true;
  return false;
}

static long conditions_met(const sim_allocation *memory) {
  int init = sim_find("MPI_Init", SIM_ANY_DEVICE);
  int device_at_init = sim_event_at(init).device;
  long met = shim_thread_level() == MPI_THREAD_MULTIPLE ? MULTIPLE : 0;
  if (memory->size > 0 && memory->event < init)
    met |= EARLY;
  if (memory->size > 0 && memory->device != (device_at_init < 0 ? 0 : device_at_init))
    met |= OTHER_DEVICE;
  if (sim_find("switch", SIM_ANY_DEVICE) >= 0)
    met |= SWITCHED;
  return met;
}

static bool hits_memory(const rule *candidate, const shim_use *use, const sim_allocation *memory) {
  if (candidate->mixed || use->mixed)
    return candidate->mixed & use->mixed;
  if (memory->kind & candidate->kinds)
    return (const char *)use->buffer - memory->base >= candidate->offset &&
           sim_live_allocations(SIM_PLAIN | SIM_POOL) >= candidate->allocations &&
           shim_in_flight(memory) + 1 >= candidate->in_flight;
  bool is_host = memory->size == 0 || memory->kind == SIM_PINNED;
  bool is_payload = !use->bookkeeping && (use->type == MPI_BYTE || use->type == MPI_UNSIGNED);
  return candidate->host && is_host && is_payload;
}

static bool hits(const rule *candidate, const shim_use *use, long size,
                 const sim_allocation *memory) {
  return candidate->operations >> use->operation & 1 && candidate->sides >> use->side & 1 &&
         size > 0 && size >= candidate->min && size <= candidate->max &&
         (candidate->rank == EVERY || candidate->rank == shim_world_rank()) &&
         hits_memory(candidate, use, memory) &&
         candidate->routes & shim_routes(use->comm, use->peer) &&
         !(candidate->conditions && candidate->conditions & ~conditions_met(memory));
}

shim_fault shim_match(const shim_use *use, size_t size, const sim_allocation *memory) {
  for (int i = 0; i < rule_count; i++)
    if (hits(&rules[i], use, (long)size, memory))
      return rules[i].fault;
  return (shim_fault){.effect = SHIM_CORRECT};
}
