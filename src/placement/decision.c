#include "placement/decision.h"

#include "placement/planner.h"
#include "placement/split.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  int count;
  uint64_t identities[RU_PLAN_MAX_DEVICES];
  const ru_part *parts[RU_PLAN_MAX_DEVICES];
  int loads[RU_PLAN_MAX_DEVICES];
} device_list;

/* Returns the node's number for the device, or -1 if the list is full. */
static int enlist(device_list *devices, const ru_layout *layout, const ru_offer *offer) {
  for (int d = 0; d < devices->count; d++)
    if (devices->identities[d] == offer->identity)
      return d;
  if (devices->count == RU_PLAN_MAX_DEVICES || !memchr(offer->pci, '\0', sizeof offer->pci))
    return -1;
  devices->identities[devices->count] = offer->identity;
  devices->parts[devices->count] = ru_layout_gpu(layout, offer->pci);
  return devices->count++;
}

static bool list_choices(device_list *devices, const ru_layout *layout, const ru_bid *bid,
                         ru_plan_choice *choices) {
  if (bid->offer_count < 0 || bid->offer_count > RU_MAX_OFFERS)
    return false;
  const ru_part *previous = NULL;
  int distance = 0;
  for (int c = 0; c < bid->offer_count; c++) {
    int device = enlist(devices, layout, &bid->offers[c]);
    if (device < 0)
      return false;
    const ru_part *part = devices->parts[device];
    if (!part || !previous || !ru_cpus_equal(&part->cpus, &previous->cpus))
      distance = ru_layout_distance(layout, &bid->cpus, part);
    previous = part;
    choices[c] = (ru_plan_choice){device, distance};
  }
  return true;
}

static void write_answers(device_list *devices, const ru_bid *bids, const ru_plan_rank *ranks,
                          const int *chosen, int count, ru_answer *answers, const ru_part **gpus) {
  int busiest = 0;
  for (int r = 0; r < count; r++) {
    int load = chosen[r] < 0 ? 0 : ++devices->loads[ranks[r].choices[chosen[r]].device];
    busiest = load > busiest ? load : busiest;
  }
  for (int r = 0; r < count; r++) {
    answers[r] = (ru_answer){.ordinal = -1, .busiest = busiest};
    gpus[r] = NULL;
    if (chosen[r] < 0)
      continue;
    int device = ranks[r].choices[chosen[r]].device;
    answers[r].ordinal = bids[r].offers[chosen[r]].ordinal;
    answers[r].sharers = devices->loads[device];
    gpus[r] = devices->parts[device];
  }
}

/* Also sets gpus[r] to where rank r's device sits, if that is known. */
static bool choose_devices(const ru_layout *layout, const ru_bid *bids, int count,
                           ru_answer *answers, const ru_part **gpus) {
  device_list devices = {0};
  ru_plan_choice(*choices)[RU_MAX_OFFERS] = calloc((size_t)count, sizeof *choices);
  ru_plan_rank *ranks = calloc((size_t)count, sizeof *ranks);
  int *chosen = calloc((size_t)count, sizeof *chosen);
  bool planned = choices && ranks && chosen;
  for (int r = 0; planned && r < count; r++) {
    ranks[r] = (ru_plan_rank){choices[r], bids[r].offer_count};
    planned = list_choices(&devices, layout, &bids[r], choices[r]);
  }
  planned = planned && ru_plan(ranks, count, devices.count, chosen);
  if (planned)
    write_answers(&devices, bids, ranks, chosen, count, answers, gpus);
  free(choices);
  free(ranks);
  free(chosen);
  return planned;
}

/* Sets the cores of the ranks that want some, and returns how far those are from `gpus` in all.
 * `gpus` is used up. */
static long share_cores(const ru_layout *layout, const ru_bid *bids, int count, ru_answer *answers,
                        const ru_part **gpus) {
  ru_cpus pool = {{0}};
  int wanting = 0;
  for (int r = 0; r < count; r++)
    if (bids[r].wants_cores) {
      ru_cpus_add_all(&pool, &bids[r].cpus);
      gpus[wanting++] = gpus[r];
    }
  long distance = 0;
  ru_cpus *shares = layout && wanting ? calloc((size_t)wanting, sizeof *shares) : NULL;
  if (shares && ru_split_cpus(layout, &pool, gpus, wanting, shares))
    for (int r = 0, next = 0; r < count; r++)
      if (bids[r].wants_cores) {
        distance += ru_layout_distance(layout, &shares[next], gpus[next]);
        answers[r].cores = shares[next++];
      }
  free(shares);
  return distance;
}

/* Unpinned ranks take the first devices, which may have too few near cores for them. Ranks that are
 * spread evenly over the pool take devices where the cores are. */
static void try_spreading(const ru_layout *layout, const ru_bid *bids, int count,
                          ru_answer *answers, const ru_part **gpus, long distance_to_beat) {
  ru_bid *spread = calloc((size_t)count, sizeof *spread);
  ru_answer *others = calloc((size_t)count, sizeof *others);
  if (spread && others) {
    for (int r = 0; r < count; r++)
      gpus[r] = NULL;
    share_cores(layout, bids, count, others, gpus);
    for (int r = 0; r < count; r++) {
      spread[r] = bids[r];
      spread[r].cpus = bids[r].wants_cores ? others[r].cores : bids[r].cpus;
    }
    if (choose_devices(layout, spread, count, others, gpus) &&
        share_cores(layout, bids, count, others, gpus) < distance_to_beat)
      memcpy(answers, others, (size_t)count * sizeof *answers);
  }
  free(spread);
  free(others);
}

bool ru_answer_bids(const ru_layout *layout, const ru_bid *bids, int count, ru_answer *answers) {
  const ru_part **gpus = (const ru_part **)calloc((size_t)count, sizeof(const ru_part *));
  bool decided = gpus && choose_devices(layout, bids, count, answers, gpus);
  long distance = decided ? share_cores(layout, bids, count, answers, gpus) : 0;
  if (distance > 0)
    try_spreading(layout, bids, count, answers, gpus, distance);
  free((void *)gpus);
  return decided;
}
