#include "placement/planning.h"

#include "placement/meeting.h"
#include "placement/meeting_key.h"
#include "placement/offers.h"
#include "topology/topology.h"
#include "util/agree.h"

#include <stdlib.h>
#include <string.h>

/* Loaded at the first call; NULL if it cannot be had. */
static const ru_layout *node_layout(ru_job *job) {
  ru_placement *placement = &job->placement;
  const char *problem = NULL;
  if (!placement->layout_tried)
    placement->layout = ru_topology_load(NULL, &problem);
  placement->layout_tried = true;
  return placement->layout;
}

bool ru_job_shares_node(const ru_job *job) {
  return (job->group.size < ru_comm_world_size() || job->group.size < job->launch.size) &&
         job->launch.local_rank >= 0 && job->launch.local_size != job->node.group.size;
}

static bool wants_cores(const ru_job *job) {
  return job->settings.options.cpu_bind == RUNUP_CPU_BIND_NEAR_DEVICE && job->gpu.count > 0;
}

bool ru_awaits_cores(const ru_job *job) {
  return wants_cores(job) && !job->placement.cores_answered;
}

static void add_offer(ru_bid *bid, const ru_job *job, int ordinal) {
  ru_offer *offer = &bid->offers[bid->offer_count++];
  offer->identity = ru_device_identity(job->gpu.devices, ordinal, ru_environ());
  offer->ordinal = ordinal;
  RU_FORMAT(offer->pci, "%s", job->gpu.devices[ordinal].pci);
}

/* A list that names a missing device is left to the choice alone, which reports it. */
static bool is_free(const ru_job *job, ru_choice alone) {
  const ru_ordinals *usable = &job->placement.usable;
  for (int i = 0; i < usable->count; i++)
    if (usable->at[i] >= job->gpu.count)
      return false;
  return alone.method == RU_BY_LOCAL_RANK && usable->count <= RU_MAX_OFFERS;
}

static void fill_bid(ru_bid *bid, const ru_job *job, ru_choice alone) {
  memset(bid, 0, sizeof *bid);
  bid->cpus = job->placement.affinity.given;
  if (job->placement.cores_answered)
    bid->cpus = job->placement.first_cpus;
  bid->wants_cores = wants_cores(job) && !job->placement.affinity.openmp_has_places;
  if (is_free(job, alone))
    for (int i = 0; i < job->placement.usable.count; i++)
      add_offer(bid, job, job->placement.usable.at[i]);
  else if (alone.ordinal >= 0)
    add_offer(bid, job, alone.ordinal);
  bid->chosen_by_program = alone.method == RU_BY_PROGRAM;
  bid->may_hold_first = !ru_backend.has_contexts && !job->mpi_started && is_free(job, alone) &&
                        bid->offers[0].ordinal == 0;
}

static bool answer_keeping_first(const ru_layout *layout, const ru_bid *bids, int count,
                                 ru_answer *answers) {
  ru_bid *fixed = calloc((size_t)count, sizeof *fixed);
  for (int r = 0; fixed && r < count; r++) {
    fixed[r] = bids[r];
    if (bids[r].may_hold_first)
      fixed[r].offer_count = 1;
  }
  bool answered = fixed && ru_answer_bids(layout, fixed, count, answers);
  for (int r = 0; answered && r < count; r++)
    answers[r].keeps_first = bids[r].may_hold_first;
  free(fixed);
  return answered;
}

static bool decide(void *job, const void *bytes, int count, void *answers) {
  const ru_bid *bids = bytes;
  bool needs_layout = false;
  bool program_chose = false;
  for (int r = 0; r < count; r++) {
    needs_layout = needs_layout || bids[r].wants_cores ||
                   (bids[r].offer_count > 1 && ru_topology_can_matter(&bids[r].cpus));
    program_chose = program_chose || bids[r].chosen_by_program;
  }
  const ru_layout *layout = needs_layout ? node_layout(job) : NULL;
  return program_chose ? answer_keeping_first(layout, bids, count, answers)
                       : ru_answer_bids(layout, bids, count, answers);
}

static void refuse_cores(ru_job *job, const char *cause, const char *remedy) {
  ru_raise(&job->findings, RU_CPU_BIND_FAILED, RUNUP_SEVERITY_WARNING, remedy,
           "RUNUP_CPU_BIND is near-device, but the rank keeps its CPUs: %s.", cause);
}

static void take_cores(ru_job *job, const ru_bid *bid, const ru_cpus *cores) {
  ru_placement *placement = &job->placement;
  placement->first_cpus = bid->cpus;
  placement->cores_answered = true;
  if (placement->affinity.openmp_has_places) {
    refuse_cores(job, "OpenMP fixed the places of its threads before the program began",
                 "Unset OMP_PROC_BIND and OMP_PLACES, or bind with the launcher.");
  } else if (!RUNUP_HAVE_HWLOC) {
    refuse_cores(job, "this runup was built without hwloc", "Build with RUNUP_WITH_HWLOC=ON.");
  } else if (ru_cpus_count(cores) == 0) {
    refuse_cores(job, "the node's ranks have too few CPUs between them for one each",
                 "Ask for at least one CPU for each rank.");
  } else {
    int error = ru_affinity_set(cores);
    if (error)
      refuse_cores(job, strerror(error),
                   "Start the ranks unbound, so that each may use all of the job's CPUs.");
    placement->affinity = ru_affinity_read();
  }
}

static ru_choice accept_answer(ru_job *job, ru_choice alone, const ru_bid *bid,
                               const ru_answer *answer, ru_planning planning) {
  if (alone.method != RU_UNBOUND)
    job->binding.planning = planning;
  job->binding.sharers = answer->sharers;
  job->placement.busiest = answer->busiest;
  if (wants_cores(job))
    take_cores(job, bid, &answer->cores);
  if (answer->keeps_first)
    return (ru_choice){RU_BY_PROGRAM, 0};
  bool planned = is_free(job, alone) && answer->ordinal >= 0 && answer->ordinal != alone.ordinal;
  return planned ? (ru_choice){RU_BY_PLAN, answer->ordinal} : alone;
}

/* Ranks are seconds apart when GPU runtimes start one after another. */
static double meeting_seconds(double timeout) {
  const double usual = 10;
  if (timeout < usual)
    return timeout;
  return timeout / 6 > usual ? timeout / 6 : usual;
}

static bool meet(ru_job *job, const ru_bid *bid, ru_answer *answer) {
  if (job->launch.local_rank == 0 && job->launch.local_size == 1)
    return decide(job, bid, 1, answer);
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  ru_meeting meeting = {.key = ru_meeting_key(ru_environ(), &job->launch, host),
                        .rank = job->launch.local_rank,
                        .size = job->launch.local_size,
                        .seconds = meeting_seconds(job->settings.options.timeout),
                        .request_size = sizeof *bid,
                        .answer_size = sizeof *answer,
                        .decide = decide,
                        .context = job};
  if (!meeting.key)
    return false;
  ru_meeting_outcome outcome = ru_meet(&meeting, bid, answer);
  /* The audit explains a conflict. */
  if (outcome == RU_MEETING_INCOMPLETE)
    ru_raise(&job->findings, RU_MEETING_FAILED, RUNUP_SEVERITY_NOTE,
             "Every rank of a node must call runup_init before MPI_Init, under one host name and "
             "network namespace. Raise RUNUP_TIMEOUT if ranks start far apart; name the launcher's "
             "variable in RUNUP_LOCAL_RANK_VAR to do without the meeting.",
             "The node's %d ranks did not all meet within %g s, so each chose by its local rank.",
             meeting.size, meeting.seconds);
  else if (outcome == RU_MEETING_UNAVAILABLE)
    ru_raise(&job->findings, RU_MEETING_FAILED, RUNUP_SEVERITY_NOTE,
             "Allow Unix sockets, and one open file for each rank of the node.",
             "The node's ranks could not meet, so each chose by its local rank.");
  return outcome == RU_MEETING_HELD;
}

ru_choice ru_plan_at_meeting(ru_job *job, ru_choice alone) {
  ru_bid bid;
  ru_answer answer;
  fill_bid(&bid, job, alone);
  return meet(job, &bid, &answer) ? accept_answer(job, alone, &bid, &answer, RU_PLANNED_AT_MEETING)
                                  : alone;
}

/* The rank that led the meeting may have the layout already. */
static bool keeps_layout(const ru_node *node) {
  for (int i = 0; i < node->group.size; i++)
    if (node->seats[i].has_layout)
      return i == node->group.rank;
  return node->group.rank == 0;
}

ru_choice ru_plan_through_mpi(ru_job *job, ru_choice alone) {
  ru_node *node = &job->node;
  size_t bytes = (size_t)node->group.size * sizeof *node->answers;
  ru_bid bid;
  fill_bid(&bid, job, alone);
  ru_comm_allgather(node->group, &bid, node->bids, sizeof bid);
  memset(node->answers, 0, bytes);
  if (keeps_layout(node) && !decide(job, node->bids, node->group.size, node->answers))
    for (int i = 0; i < node->group.size; i++)
      node->answers[i].ordinal = -1;
  ru_combine_bytes(node->group, node->answers, bytes);
  if (ru_comm_failure())
    return alone;
  if (!ru_job_shares_node(job))
    return accept_answer(job, alone, &bid, &node->answers[node->group.rank], RU_PLANNED_BY_MPI);
  if (ru_awaits_cores(job))
    refuse_cores(job, "the node has ranks outside the communicator, which want cores too",
                 "Call runup_init before MPI_Init, or bind with the launcher.");
  return alone;
}

/* Equal narrow masks may be the hardware threads of one core. */
static bool may_share_a_core(const ru_seat *a, const ru_seat *b) {
  enum { MOST_THREADS_OF_A_CORE = 8 };
  int count = ru_cpus_equal(&a->running, &b->running) ? ru_cpus_count(&a->running) : 0;
  return count > 1 && count <= MOST_THREADS_OF_A_CORE && count < ru_online_cpu_count();
}

static bool survey_needs_layout(const ru_node *node) {
  for (int i = 0; i < node->group.size; i++)
    if (node->seats[i].has_layout || node->seats[i].may_be_far ||
        (i > 0 && may_share_a_core(&node->seats[0], &node->seats[i])))
      return true;
  return false;
}

static void find_sites(ru_node *node, const ru_layout *layout) {
  ru_hardware hardware;
  ru_hardware_fill(&hardware, layout);
  for (int i = 0; i < node->group.size; i++) {
    const ru_seat *seat = &node->seats[i];
    ru_cpus running_cores = ru_layout_cores(layout, &seat->running);
    node->sites[i] = ru_site_of(layout, &seat->given, seat->pci, i);
    node->sites[i].hardware_key = hardware.key;
    node->sites[i].on_one_core = ru_cpus_count(&running_cores) == 1;
  }
}

void ru_survey_node(ru_job *job, bool always) {
  ru_node *node = &job->node;
  if (!always && !survey_needs_layout(node)) {
    find_sites(node, NULL);
    return;
  }
  size_t bytes = (size_t)node->group.size * sizeof *node->sites;
  memset(node->sites, 0, bytes);
  if (keeps_layout(node))
    find_sites(node, node_layout(job));
  ru_combine_bytes(node->group, node->sites, bytes);
}
