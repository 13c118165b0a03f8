#include "placement/cards/cards.h"

#include "placement/cards/card_variables.h"
#include "planner/distance.h"

#include <stdlib.h>
#include <string.h>

/* runup copies what it has set into the first, so that a later init can tell that from the user's
 * choice. The second has the card's name for that init's report. */
static const char own_variables[] = "_RUNUP_CARD_VARIABLES";
static const char own_card[] = "_RUNUP_CARD";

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

static bool is_chosen_already(ru_card_binding *card, const ru_placement_input *in) {
  char set[RU_SENTENCES_SIZE];
  ru_describe_card_variables(ru_environ(), set, sizeof set);
  const char *own = ru_env_value(ru_environ(), own_variables);
  if (own && strcmp(own, set) == 0) {
    const char *name = ru_env_value(ru_environ(), own_card);
    RU_FORMAT(card->variables, "%s", set);
    RU_FORMAT_PRINTABLE(card->choice.name, "%s", name ? name : "");
  } else if (set[0]) {
    char cause[RU_SENTENCES_SIZE / 2];
    RU_FORMAT(cause, "the choice is made already, by %.300s", set);
    raise_unbound(in->findings, RUNUP_SEVERITY_NOTE, cause,
                  "Remove that setting if runup should choose. A site's modules may have made it.");
  }
  return set[0] != '\0';
}

static void choose_alone(ru_card_binding *card, const ru_placement_input *in,
                         const ru_device *device, const ru_cpus *cpus,
                         const ru_topology *topology) {
  ru_card_request request = {device ? ru_topology_gpu(topology, device->pci) : NULL, cpus,
                             in->launch->local_rank > 0 ? in->launch->local_rank : 0};
  if (topology)
    ru_choose_cards(topology, &request, 1, &card->choice);
  if (in->launch->local_size != 1)
    card->choice.cray_mapping[0] = '\0'; /* it must name every rank of the node */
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

static void tell_of_card(ru_card_binding *card, const ru_placement_input *in) {
  /* The rank that planned may be in another container, and see other cards. */
  ru_card_state state = ru_card_inspect(card->choice.pci, ru_environ());
  if (!state.is_usable) {
    explain_outcome(RU_CARD_NONE_USABLE, in->findings);
    return;
  }
  bool may_be_cray_mpich =
      in->starts_program || !RUNUP_HAVE_MPI ? !in->launch->belongs_to_an_mpi : in->is_cray_mpich;
  const char *problem = ru_set_card_variables(&card->choice, &state, may_be_cray_mpich);
  if (problem) {
    raise_unbound(in->findings, RUNUP_SEVERITY_WARNING, problem,
                  "Change that, or unset RUNUP_NIC_BIND.");
    return;
  }
  ru_describe_card_variables(ru_environ(), card->variables, sizeof card->variables);
  setenv(own_variables, card->variables, 1);
  setenv(own_card, card->choice.name, 1);
}

void ru_bind_card(ru_card_binding *card, const ru_placement_input *in, const ru_device *device,
                  const ru_cpus *cpus, ru_lazy_topology *node) {
  if (!ru_wants_card(in) || ru_raised_error(in->findings) || is_chosen_already(card, in))
    return;
  bool device_comes_later = in->devices->count > 0 || in->order == RUNUP_ORDER_MPI_FIRST;
  if (in->job.size > 0 || (!device && device_comes_later)) {
    raise_unbound(in->findings, RUNUP_SEVERITY_WARNING, "MPI started before the rank had a device",
                  "Call runup_init before MPI_Init, with RUNUP_ORDER=gpu-first and a known "
                  "launcher. Or start the program with `runup exec`.");
    return;
  }
  if (card->choice.outcome == RU_CARD_NOT_PLANNED)
    choose_alone(card, in, device, cpus, ru_node_topology(node));
  if (card->choice.outcome == RU_CARD_CHOSEN)
    tell_of_card(card, in);
  else
    explain_outcome(card->choice.outcome, in->findings);
}
