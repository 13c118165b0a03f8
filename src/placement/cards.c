/* RUNUP_NIC_BIND=near-device: finding the rank's network card, and telling MPI of it. */
#include "placement/steps.h"

#include "placement/card_variables.h"

#include <stdlib.h>
#include <string.h>

/* runup copies what it has set into the first, so that a later init can tell that from the user's
 * choice. The second has the card's name for that init's report. */
static const char own_variables[] = "_RUNUP_CARD_VARIABLES";
static const char own_card[] = "_RUNUP_CARD";

bool ru_wants_card(const ru_placement_input *in) {
  return in->settings->options.nic_bind == RUNUP_NIC_BIND_NEAR_DEVICE;
}

void ru_choose_cards(const ru_topology *topology, const ru_card_request *requests, int count,
                     ru_card_choice *choices) {
  ru_card_state *states = calloc((size_t)topology->card_count + 1, sizeof *states);
  for (int c = 0; states && c < topology->card_count; c++)
    states[c] = ru_card_inspect(topology->cards[c].pci, ru_environ());
  if (states)
    ru_plan_cards(topology, states, requests, count, choices);
  free(states);
}

static void raise_unbound(ru_findings *findings, runup_severity severity, const char *cause,
                          const char *remedy) {
  ru_raise(findings, RU_NIC_BIND_FAILED, severity, remedy,
           "RUNUP_NIC_BIND is near-device, but runup names no network card: %s.", cause);
}

static bool is_chosen_already(ru_placement *placement, const ru_placement_input *in) {
  char set[RU_SENTENCES_SIZE];
  ru_describe_card_variables(ru_environ(), set, sizeof set);
  const char *own = ru_env_value(ru_environ(), own_variables);
  if (own && strcmp(own, set) == 0) {
    const char *name = ru_env_value(ru_environ(), own_card);
    RU_FORMAT(placement->card_variables, "%s", set);
    RU_FORMAT_PRINTABLE(placement->card.name, "%s", name ? name : "");
    placement->has_card = name != NULL;
  } else if (set[0]) {
    char cause[RU_SENTENCES_SIZE / 2];
    RU_FORMAT(cause, "the choice is made already, by %.300s", set);
    raise_unbound(in->findings, RUNUP_SEVERITY_NOTE, cause,
                  "Remove that setting if runup should choose. A site's modules may have made it.");
  }
  return set[0] != '\0';
}

static void choose_alone(ru_placement *placement, const ru_placement_input *in) {
  const ru_topology *topology = ru_node_topology(placement);
  const ru_device *device = ru_bound_device(placement, in);
  ru_card_request request = {device ? ru_topology_gpu(topology, device->pci) : NULL,
                             &placement->affinity.given,
                             in->launch->local_rank > 0 ? in->launch->local_rank : 0};
  if (topology)
    ru_choose_cards(topology, &request, 1, &placement->card);
  if (in->launch->local_size != 1)
    placement->card.cray_mapping[0] = '\0'; /* it must name every rank of the node */
}

static void explain_outcome(ru_card_outcome outcome, ru_findings *findings) {
  static const struct {
    const char *cause, *remedy;
  } texts[] = {
      [RU_CARD_NOT_PLANNED] = {RU_NO_TOPOLOGY, RU_NO_TOPOLOGY_REMEDY},
      [RU_CARD_NONE_KNOWN] = {"/sys/class shows no InfiniBand, RDMA Ethernet or Slingshot card "
                              "that the topology has",
                              "Unset RUNUP_NIC_BIND on other networks."},
      [RU_CARD_NONE_USABLE] = {"the cards are down, or their device files are closed to the rank",
                               "Check the links, and pass /dev/infiniband or /dev/cxi* into a "
                               "container."},
      [RU_CARD_FABRICS_DIFFER] = {"the node's cards are on different networks, so ranks on two of "
                                  "them might not reach each other",
                                  "Name the cards of one network in UCX_NET_DEVICES."}};
  raise_unbound(findings, RUNUP_SEVERITY_WARNING, texts[outcome].cause, texts[outcome].remedy);
}

static void tell_of_card(ru_placement *placement, const ru_placement_input *in) {
  /* The rank that planned may be in another container, and see other cards. */
  ru_card_state card = ru_card_inspect(placement->card.pci, ru_environ());
  if (!card.is_usable) {
    explain_outcome(RU_CARD_NONE_USABLE, in->findings);
    return;
  }
  bool may_be_cray_mpich = placement->starts_program || !RUNUP_HAVE_MPI
                               ? !in->launch->belongs_to_an_mpi
                               : in->is_cray_mpich;
  const char *problem = ru_set_card_variables(&placement->card, &card, may_be_cray_mpich);
  if (problem) {
    raise_unbound(in->findings, RUNUP_SEVERITY_WARNING, problem,
                  "Change that, or unset RUNUP_NIC_BIND.");
    return;
  }
  ru_describe_card_variables(ru_environ(), placement->card_variables,
                             sizeof placement->card_variables);
  setenv(own_variables, placement->card_variables, 1);
  setenv(own_card, placement->card.name, 1);
  placement->has_card = true;
}

void ru_bind_card(ru_placement *placement, const ru_placement_input *in) {
  if (!ru_wants_card(in) || placement->card_decided || ru_raised_error(in->findings))
    return;
  placement->card_decided = true;
  if (is_chosen_already(placement, in))
    return;
  bool device_comes_later = in->devices->count > 0 || in->order == RUNUP_ORDER_MPI_FIRST;
  if (in->job.size > 0 || (placement->binding.ordinal < 0 && device_comes_later)) {
    raise_unbound(in->findings, RUNUP_SEVERITY_WARNING, "MPI started before the rank had a device",
                  "Call runup_init before MPI_Init, with RUNUP_ORDER=gpu-first and a known "
                  "launcher. Or start the program with `runup exec`.");
    return;
  }
  if (placement->card.outcome == RU_CARD_NOT_PLANNED)
    choose_alone(placement, in);
  if (placement->card.outcome == RU_CARD_CHOSEN)
    tell_of_card(placement, in);
  else
    explain_outcome(placement->card.outcome, in->findings);
}
