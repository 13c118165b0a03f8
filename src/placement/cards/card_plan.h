/* Which network card each rank of a node gets. It reads nothing from the machine. */
#pragma once

#include "base/topology.h"
#include "placement/cards/card_state.h"

typedef struct ru_card_request {
  const ru_pci_device *gpu; /* NULL: a card near its CPUs will do */
  const ru_cpus *cpus;
  int local_rank_offset; /* its local rank, less its place among the requests */
} ru_card_request;

typedef enum ru_card_outcome {
  RU_CARD_NOT_PLANNED,
  RU_CARD_CHOSEN,
  RU_CARD_NONE_KNOWN,
  RU_CARD_NONE_USABLE,
  RU_CARD_FABRICS_DIFFER
} ru_card_outcome;

/* It holds no pointer, so that ranks can send it. */
typedef struct ru_card_choice {
  ru_card_outcome outcome;
  char pci[RU_PCI_ID_SIZE];
  char name[RU_PCI_NAME_SIZE]; /* as in the topology */
  bool all_have_addresses;     /* all the node's usable cards do */
  /* Every request's card as Cray MPICH takes it: "0:0-1;1:2-3". It is "" unless the node's cards
   * are Slingshot's and all usable, since their numbers are in doubt otherwise. */
  char cray_mapping[512];
} ru_card_choice;

/* A rank may have the usable cards that are nearest to it, and the others of its device's NUMA
 * domain. Within that, the busiest card gets the fewest ranks, and then the most ranks get their
 * nearest. `states` are those of the topology's cards. Without memory, nothing is planned. */
void ru_plan_cards(const ru_topology *topology, const ru_card_state *states,
                   const ru_card_request *requests, int count, ru_card_choice *choices);
