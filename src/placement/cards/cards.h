/* RUNUP_NIC_BIND=near-device: finding the rank's network card, and telling MPI of it. */
#pragma once

#include "placement/cards/card_plan.h"
#include "placement/input.h"
#include "placement/lazy_topology.h"

typedef struct ru_card_binding {
  ru_card_choice choice;             /* the meeting's, or else the rank's own */
  char variables[RU_SENTENCES_SIZE]; /* as in runup_rank; "" unless MPI was told of that card */
} ru_card_binding;

static inline bool ru_wants_card(const ru_placement_input *in) {
  return in->settings->options.nic_bind == RUNUP_NIC_BIND_NEAR_DEVICE;
}

/* ru_plan_cards for this node's cards as they are now. */
void ru_choose_cards(const ru_topology *topology, const ru_card_request *requests, int count,
                     ru_card_choice *choices);

/* `device` may be NULL. If MPI runs already, this can only say that it has come too late. */
void ru_bind_card(ru_card_binding *card, const ru_placement_input *in, const ru_device *device,
                  const ru_cpus *cpus, ru_lazy_topology *node);
