/* From what each rank of a node can use to what each gets. Pure, and the same whether the bids
 * came through the meeting, through MPI or from `runup plan`. */
#pragma once

#include "placement/layout.h"

enum { RU_MAX_OFFERS = 64 };

typedef struct {
  uint64_t identity; /* equal for one device in every rank's eyes */
  char pci[RU_PCI_ID_SIZE];
  int ordinal;
} ru_offer;

/* What a rank brings, as plain bytes. One that is fixed to a device offers only that, and one that
 * abstains none. */
typedef struct {
  ru_cpus cpus;
  bool wants_cores; /* near its device, out of the CPUs of all ranks that want the same */
  bool chosen_by_program;
  bool may_hold_first; /* its first offer is device 0, where the program may have put it unseen */
  int offer_count;
  ru_offer offers[RU_MAX_OFFERS];
} ru_bid;

typedef struct {
  int ordinal;      /* -1 for a rank that offered none */
  int sharers;      /* ranks on its device, itself included */
  bool keeps_first; /* another rank showed that the program chooses, so it stays on device 0 */
  int busiest;      /* the most on any device of the node */
  ru_cpus cores;    /* empty if it wanted none, or none could be found */
} ru_answer;

/* Without a layout all devices are equally near and no cores are shared out. False if a bid is
 * malformed, the node is beyond the planner's limits, or memory runs out. */
bool ru_answer_bids(const ru_layout *layout, const ru_bid *bids, int count, ru_answer *answers);
