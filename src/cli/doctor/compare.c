#include "cli/doctor/compare.h"

#include "base/text.h"
#include "cli/json_report.h"

#include <string.h>

/* Each part of a report is turned into facts: an object that has a text for each subject. */
typedef void (*facts_fn)(const json_t *report, json_t *facts);

static void add_fact(json_t *facts, const char *subject, const json_t *value) {
  if (json_is_string(value))
    json_object_set_new(facts, subject, json_string(json_string_value(value)));
  else if (json_is_integer(value))
    json_object_set_new(facts, subject, json_sprintf("%lld", (long long)json_integer_value(value)));
}

static void software_facts(const json_t *report, json_t *facts) {
  static const char *const subjects[][2] = {
      {"version", "runup"},           {"backend", "Back end"}, {"compiler", "Compiler"},
      {"gpu_runtime", "GPU runtime"}, {"kokkos", "Kokkos"},    {"order", "Order"},
      {"ended_in", "Ended early in"}, {"size", "Ranks"},       {"nodes", "Nodes"}};
  for (int i = 0; i < RU_COUNT(subjects); i++)
    add_fact(facts, subjects[i][1], json_object_get(report, subjects[i][0]));
  const json_t *mpi = json_object_get(report, "mpi");
  if (json_is_object(mpi))
    json_object_set_new(facts, "MPI",
                        json_sprintf("%s %s", text_at(mpi, "library"), text_at(mpi, "version")));
  add_fact(facts, "Thread level", json_object_get(mpi, "thread_level"));
  const json_t *device_mpi = json_object_get(report, "device_mpi");
  add_fact(facts, "Device buffers", json_object_get(device_mpi, "verdict"));
  add_fact(facts, "MPI's claim", json_object_get(device_mpi, "claim"));
}

static void finding_facts(const json_t *report, json_t *facts) {
  size_t i = 0;
  const json_t *finding = NULL;
  json_array_foreach(json_object_get(report, "findings"), i, finding) {
    ru_text subject;
    RU_FORMAT_PRINTABLE(subject.text, "Finding %s", text_at(finding, "id"));
    add_fact(facts, subject.text, json_object_get(finding, "severity"));
  }
}

/* A module goes by its name without the version, and a library by its name up to the first dot. */
static void environment_facts(const json_t *report, json_t *facts) {
  const json_t *environment = json_object_get(report, "environment");
  ru_text subject;
  size_t i = 0;
  json_t *each = NULL;
  json_array_foreach(json_object_get(environment, "modules"), i, each) {
    const char *name = json_is_string(each) ? json_string_value(each) : "";
    const char *slash = strrchr(name, '/');
    RU_FORMAT_PRINTABLE(subject.text, "Module %.*s",
                        (int)(slash ? (size_t)(slash - name) : strlen(name)), name);
    add_fact(facts, subject.text, each);
  }
  json_array_foreach(json_object_get(environment, "libraries"), i, each) {
    const char *slash = json_is_string(each) ? strrchr(json_string_value(each), '/') : NULL;
    const char *name = slash ? slash + 1 : "";
    RU_FORMAT_PRINTABLE(subject.text, "Library %.*s", (int)strcspn(name, "."), name);
    add_fact(facts, subject.text, each);
  }
  const char *name = NULL;
  json_object_foreach(json_object_get(environment, "variables"), name, each) {
    add_fact(facts, name, each);
  }
}

/* Counted by kind, since two jobs seldom get the same nodes. */
static void device_facts(const json_t *report, json_t *facts) {
  json_t *counts = json_object();
  size_t i = 0;
  json_t *each = NULL;
  json_array_foreach(json_object_get(report, "ranks"), i, each) {
    const json_t *device = json_object_get(each, "device");
    ru_text subject = {"Ranks without a device"};
    if (json_is_object(device))
      RU_FORMAT_PRINTABLE(subject.text, "Ranks on %s (%s, %lld MiB, one of %lld)",
                          text_at(device, "name"), text_at(device, "architecture"),
                          (long long)json_integer_value(json_object_get(device, "memory_bytes")) >>
                              20,
                          (long long)json_integer_value(json_object_get(device, "count")));
    json_object_set_new(
        counts, subject.text,
        json_integer(json_integer_value(json_object_get(counts, subject.text)) + 1));
  }
  const char *subject = NULL;
  json_object_foreach(counts, subject, each) {
    add_fact(facts, subject, each);
  }
  json_decref(counts);
}

static void transfer_facts(const json_t *report, json_t *facts) {
  size_t i = 0;
  const json_t *result = NULL;
  json_array_foreach(json_object_get(json_object_get(report, "device_mpi"), "results"), i, result) {
    ru_text subject;
    bool is_message = strcmp(text_at(result, "route"), "group") != 0;
    RU_FORMAT_PRINTABLE(subject.text, "%s with %s memory",
                        text_at(result, is_message ? "route" : "operation"),
                        text_at(result, "memory"));
    if (strcmp(text_at(result, "verdict"), "untested") != 0)
      add_fact(facts, subject.text, json_object_get(result, "verdict"));
  }
}

static void placement_facts(const json_t *report, json_t *facts) {
  size_t i = 0;
  const json_t *rank = NULL;
  json_array_foreach(json_object_get(report, "ranks"), i, rank) {
    ru_text subject;
    const char *pci = text_at(json_object_get(rank, "device"), "pci");
    RU_FORMAT(subject.text, "Rank %zu", i);
    json_object_set_new(
        facts, subject.text,
        json_sprintf("CPUs %s with %s", text_at(rank, "cpus"), pci[0] ? pci : "no device"));
  }
}

static void add_change(json_t *changes, const char *subject, const json_t *before,
                       const json_t *now) {
  ru_long_text change;
  RU_FORMAT_PRINTABLE(change.text, "%s: %s, was %s", subject, now ? json_string_value(now) : "none",
                      before ? json_string_value(before) : "none");
  json_array_append_new(changes, json_string(change.text));
}

static void compare_part(facts_fn part, bool only_common, const json_t *before, const json_t *now,
                         json_t *changes) {
  json_t *old_facts = json_object();
  json_t *new_facts = json_object();
  part(before, old_facts);
  part(now, new_facts);
  const char *subject = NULL;
  json_t *fact = NULL;
  json_object_foreach(new_facts, subject, fact) {
    const json_t *old = json_object_get(old_facts, subject);
    if (old ? !json_equal(old, fact) : !only_common)
      add_change(changes, subject, old, fact);
  }
  json_object_foreach(old_facts, subject, fact) {
    if (!only_common && !json_object_get(new_facts, subject))
      add_change(changes, subject, fact, NULL);
  }
  json_decref(old_facts);
  json_decref(new_facts);
}

json_t *list_changes(const json_t *before, const json_t *now) {
  json_t *changes = json_array();
  compare_part(software_facts, false, before, now, changes);
  compare_part(finding_facts, false, before, now, changes);
  if (json_object_get(before, "environment"))
    compare_part(environment_facts, false, before, now, changes);
  compare_part(device_facts, false, before, now, changes);
  compare_part(transfer_facts, true, before, now, changes);
  compare_part(placement_facts, true, before, now, changes);
  return changes;
}
