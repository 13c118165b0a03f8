/* The plan before MPI: whether a rank goes to its node's meeting, and how long it waits there. */
#include "placement/steps.h"

#include "placement/meeting/meeting.h"
#include "topology/reader.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* The special values of a notice. Any other is the identity of the rank's device. The second is
 * left by a rank that wanted cores, or took more devices than a value can name. */
enum { HAS_NO_DEVICE, LEFT_NO_PLAN_POSSIBLE };

typedef struct attendance {
  ru_placement *placement;
  const ru_placement_input *in;
  bool starts_mpi;
  bool is_cut_off;
  double seconds; /* the longest wait */
} attendance;

/* Ranks can arrive seconds apart, since a node's GPU runtimes may start one after another. */
static double longest_wait(double timeout) {
  const double usual = 10;
  return timeout < usual ? timeout : MAX(timeout / 6, usual);
}

/* Every launcher but Flux keeps a TCP socket on the node. A rank that sees none has a network
 * namespace without its launcher, and probably without the other ranks, whose socket it then cannot
 * reach. */
static bool sees_no_launcher(void) {
  if (ru_launcher_shares_network(ru_environ()))
    return false;
  char version_4[64];
  char version_6[64];
  ru_read_line("/proc/net/sockstat", "TCP: inuse", version_4, sizeof version_4);
  ru_read_line("/proc/net/sockstat6", "TCP6: inuse", version_6, sizeof version_6);
  return ru_starts_with(version_4, "0 ") && (!version_6[0] || strcmp(version_6, "0") == 0);
}

static bool needs_plan(const ru_placement_request *request) {
  return request->wants_cores || ru_wants_neighbours(request) ||
         (request->candidate_count > 1 &&
          ru_cpus_count(&request->cpus) < sysconf(_SC_NPROCESSORS_ONLN) &&
          ru_topology_can_matter(&request->cpus));
}

/* "Local rank modulo count" would put several ranks on a device, which a plan avoids if some ranks
 * want none, or see other devices. */
static bool is_crowded(const ru_placement_request *request, int ranks) {
  return request->candidate_count > request->device_count &&
         request->candidate_count < (long)ranks * request->device_count;
}

/* Ranks with nothing to plan still wait a moment, in case another has a device map. That is free if
 * they start MPI next, where they would wait anyway. Otherwise the others may never come. */
static double meeting_timeout(void *context, const void *bytes, const bool *present, int count) {
  const double before_mpi = 1;
  const double without_mpi = 0.2;
  const double when_cut_off = 1;
  const attendance *self = context;
  const ru_placement_request *requests = bytes;
  int arrivals = 0;
  int without_device = 0;
  /* Only a whole plan can tell whether ranks share a device, or balance the network cards. */
  bool needed =
      self->in->settings->options.sharing == RUNUP_SHARING_REFUSE || ru_wants_card(self->in);
  bool crowded = false;
  for (int r = 0; r < count; r++) {
    if (!present[r])
      continue;
    arrivals++;
    without_device += requests[r].candidate_count == 0;
    needed = needed || needs_plan(&requests[r]);
    crowded = crowded || is_crowded(&requests[r], count);
  }
  if (self->in->launch->is_interactive)
    return 0;
  if (self->is_cut_off && arrivals == 1)
    return needed ? when_cut_off : 0;
  if (needed || (crowded && (self->starts_mpi || without_device > 0)))
    return self->seconds;
  if (!self->starts_mpi)
    return without_mpi;
  return without_device < arrivals ? before_mpi : 0;
}

static bool read_notice(uint64_t value, void *bytes) {
  ru_placement_request *request = bytes;
  memset(request, 0, sizeof *request);
  request->candidate_count = value != HAS_NO_DEVICE;
  request->device_count = 1;
  request->candidates[0].identity = value;
  return value != LEFT_NO_PLAN_POSSIBLE;
}

static bool decide(void *context, const void *requests, int count, void *answers) {
  const attendance *self = context;
  return ru_answer_requests(self->placement, self->in, requests, count, answers);
}

/* A conflict raises nothing here, since the audit can say more about it. */
static void explain_failure(const attendance *self, const ru_placement_request *request,
                            ru_meeting_outcome outcome, bool has_waited_fully) {
  const ru_placement_input *in = self->in;
  int size = in->launch->local_size;
  if (in->launch->is_interactive ||
      !(has_waited_fully || needs_plan(request) ||
        (is_crowded(request, size) && self->starts_mpi && !self->is_cut_off)))
    return;
  if (outcome == RU_MEETING_INCOMPLETE && self->is_cut_off)
    ru_raise(in->findings, RU_MEETING_FAILED, RUNUP_SEVERITY_NOTE,
             "Give the ranks the host's network namespace, or set RUNUP_MEETING=off so that none "
             "waits.",
             "The node's %d ranks seem to have network namespaces of their own. They could not "
             "reach each other before MPI_Init, so each chose its GPU by its local rank.",
             size);
  else if (outcome == RU_MEETING_INCOMPLETE)
    ru_raise(in->findings, RU_MEETING_FAILED, RUNUP_SEVERITY_NOTE,
             "Every rank of a node must start runup before MPI. If ranks start far apart, set "
             "RUNUP_TIMEOUT to six times the seconds that they should wait. If they are tasks that "
             "run by themselves, set RUNUP_MEETING=off so that none waits.",
             "The node's %d ranks did not all reach runup within %g s, so each chose its GPU by "
             "its local rank.",
             size, self->seconds);
  else if (outcome == RU_MEETING_UNAVAILABLE)
    ru_raise(in->findings, RU_MEETING_FAILED, RUNUP_SEVERITY_NOTE,
             "Allow Unix sockets, and one open file for each rank of the node.",
             "The node's ranks could not reach each other before MPI_Init, so each chose its GPU "
             "by its local rank.");
}

static void plan_alone(attendance *self, const ru_placement_request *request, ru_choice *choice) {
  ru_meeting_answer own;
  if (decide(self, request, 1, &own))
    ru_follow_answer(self->placement, self->in, choice, &own);
}

static void attend(attendance *self, const ru_meeting *meeting, const ru_placement_request *request,
                   ru_choice *choice) {
  ru_placement *placement = self->placement;
  const ru_placement_input *in = self->in;
  ru_meeting_answer own;
  bool led = false;
  double began = ru_now();
  ru_meeting_outcome outcome = ru_meet(meeting, request, &own, &led);
  if (outcome == RU_MEETING_HELD) {
    ru_follow_answer(placement, in, choice, &own);
    return;
  }
  explain_failure(self, request, outcome, ru_now() - began >= MAX(self->seconds, 2));
  placement->plan.led_failed_meeting = led;
  if (in->launch->is_interactive)
    plan_alone(self, request, choice);
  const ru_device_list *taken = &choice->devices;
  uint64_t value = taken->count == 0 ? HAS_NO_DEVICE : in->devices->at[taken->at[0]].identity;
  if (request->wants_cores || taken->count > 1)
    value = LEFT_NO_PLAN_POSSIBLE;
  if (outcome == RU_MEETING_INCOMPLETE)
    ru_hold_notice(&placement->notices, ru_leave_notice(meeting, value));
}

void ru_plan_at_meeting(ru_placement *placement, const ru_placement_input *in, ru_choice *choice,
                        bool starts_mpi) {
  const ru_launch *launch = in->launch;
  const runup_options *options = &in->settings->options;
  attendance self = {placement, in, starts_mpi, .seconds = longest_wait(options->timeout)};
  ru_placement_request request;
  ru_fill_request(&request, placement, in, choice);
  if (launch->local_rank == 0 && launch->local_size == 1) {
    plan_alone(&self, &request, choice);
    return;
  }
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  ru_meeting meeting = {.key = ru_meeting_key(ru_environ(), launch, host),
                        .rank = launch->local_rank,
                        .size = launch->local_size,
                        .seconds = self.seconds,
                        .request_size = sizeof request,
                        .answer_size = sizeof(ru_meeting_answer),
                        .decide = decide,
                        .meeting_timeout = meeting_timeout,
                        .read_notice = read_notice,
                        .context = &self};
  if (meeting.key && options->meeting != RUNUP_MEETING_OFF) {
    self.is_cut_off = sees_no_launcher();
    attend(&self, &meeting, &request, choice);
  } else if (launch->is_interactive) {
    plan_alone(&self, &request, choice);
  }
}
