#include "placement/meeting/meeting.h"

#include "base/call.h"
#include "base/notice.h"
#include "base/system.h"
#include "placement/meeting/meeting_socket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Room for connections that never say who they are. */
enum { SPARE_SLOTS = 16, UNKNOWN_RANK = -1 };

typedef struct {
  const ru_meeting *meeting;
  struct pollfd *sockets; /* the listener, then the clients */
  int *rank_at;           /* for each socket, or UNKNOWN_RANK */
  int socket_count;
  bool *present, *by_notice; /* by rank */
  int arrivals;
  double last_arrival;
  bool conflict, plan_impossible;
  char *requests, *answers, *incoming;
} meeting_server;

static bool allocate(meeting_server *server) {
  const ru_meeting *meeting = server->meeting;
  size_t size = (size_t)meeting->size;
  server->sockets = calloc(size + SPARE_SLOTS, sizeof *server->sockets);
  server->rank_at = calloc(size + SPARE_SLOTS, sizeof *server->rank_at);
  server->present = calloc(size, sizeof *server->present);
  server->by_notice = calloc(size, sizeof *server->by_notice);
  server->requests = calloc(size, meeting->request_size);
  server->answers = calloc(size, meeting->answer_size);
  server->incoming = malloc(meeting->request_size);
  return server->sockets && server->rank_at && server->present && server->by_notice &&
         server->requests && server->answers && server->incoming;
}

static void release(meeting_server *server) {
  free(server->sockets);
  free(server->rank_at);
  free(server->present);
  free(server->by_notice);
  free(server->requests);
  free(server->answers);
  free(server->incoming);
}

static char *request_of(const meeting_server *server, int rank) {
  return server->requests + ((size_t)rank * server->meeting->request_size);
}

/* A rank whose numbers conflict still counts as arrived, so that all learn of the conflict at once
 * and none waits for the deadline. */
static int record_request(meeting_server *server, int rank, int size, const void *request) {
  const ru_meeting *meeting = server->meeting;
  bool in_range = size == meeting->size && rank >= 0 && rank < size;
  if (in_range && server->by_notice[rank]) { /* that was from an earlier meeting of this job */
    server->present[rank] = server->by_notice[rank] = false;
    server->arrivals--;
  }
  server->arrivals++;
  server->last_arrival = ru_now();
  if (!in_range || server->present[rank]) {
    server->conflict = true;
    return meeting->rank;
  }
  server->present[rank] = true;
  memcpy(request_of(server, rank), request, meeting->request_size);
  return rank;
}

static void record_notice(void *context, ru_notice notice) {
  meeting_server *server = context;
  const ru_meeting *meeting = server->meeting;
  int rank = notice.number;
  if (rank < 0 || rank >= meeting->size || (server->present[rank] && rank != meeting->rank) ||
      !ru_notice_is_from_this_user(notice))
    return;
  /* The others have read this rank's own notice from an earlier meeting, and will not wait for it.
   */
  if (rank == meeting->rank || !meeting->read_notice(notice.value, request_of(server, rank))) {
    server->plan_impossible = true;
    return;
  }
  server->present[rank] = server->by_notice[rank] = true;
  server->arrivals++;
}

static void drop_client(meeting_server *server, int slot) {
  close(server->sockets[slot].fd);
  server->socket_count--;
  server->sockets[slot] = server->sockets[server->socket_count];
  server->rank_at[slot] = server->rank_at[server->socket_count];
}

static void read_client(meeting_server *server, int slot) {
  ru_meeting_header header;
  if (server->rank_at[slot] == UNKNOWN_RANK) {
    if (ru_meeting_receive(server->sockets[slot].fd, &header, server->incoming,
                           server->meeting->request_size)) {
      server->rank_at[slot] = record_request(server, header.rank, header.size, server->incoming);
      return;
    }
  } else { /* it has hung up, so another process may still come as that rank */
    server->arrivals--;
    server->present[server->rank_at[slot]] = server->rank_at[slot] == server->meeting->rank;
  }
  drop_client(server, slot);
}

static bool accept_client(meeting_server *server) {
  int client = ru_meeting_accept(server->sockets[0].fd);
  if (client < 0)
    return errno == EAGAIN;
  for (int slot = 1; server->socket_count == server->meeting->size + SPARE_SLOTS; slot++)
    if (server->rank_at[slot] == UNKNOWN_RANK)
      drop_client(server, slot);
  server->rank_at[server->socket_count] = UNKNOWN_RANK;
  server->sockets[server->socket_count++] = (struct pollfd){.fd = client, .events = POLLIN};
  return true;
}

static double deadline_of(const meeting_server *server, double latest) {
  const ru_meeting *meeting = server->meeting;
  double meeting_timeout =
      meeting->meeting_timeout(meeting->context, server->requests, server->present, meeting->size);
  return MIN(server->last_arrival + meeting_timeout, latest);
}

static ru_meeting_outcome collect_requests(meeting_server *server, double latest) {
  const double between_notices = 0.02;
  const ru_meeting *meeting = server->meeting;
  while (server->arrivals < meeting->size) {
    double deadline = MIN(deadline_of(server, latest), ru_now() + between_notices);
    if (!ru_meeting_wait(server->sockets, server->socket_count, deadline)) {
      ru_notices_list(meeting->key, record_notice, server);
      if (server->plan_impossible ||
          (server->arrivals < meeting->size && ru_now() >= deadline_of(server, latest)))
        return server->conflict ? RU_MEETING_CONFLICT : RU_MEETING_INCOMPLETE;
      continue;
    }
    for (int slot = server->socket_count - 1; slot > 0; slot--)
      if (server->sockets[slot].revents)
        read_client(server, slot);
    if (server->sockets[0].revents && server->arrivals < meeting->size && !accept_client(server))
      return RU_MEETING_UNAVAILABLE;
  }
  return server->conflict ? RU_MEETING_CONFLICT : RU_MEETING_HELD;
}

static const char *answer_for(const meeting_server *server, int rank) {
  return server->answers + ((size_t)rank * server->meeting->answer_size);
}

static void send_answers(meeting_server *server, ru_meeting_outcome outcome) {
  for (int slot = 1; slot < server->socket_count; slot++) {
    int rank = server->rank_at[slot];
    if (rank != UNKNOWN_RANK)
      ru_meeting_send(server->sockets[slot].fd, (ru_meeting_header){.outcome = (int32_t)outcome},
                      answer_for(server, rank), server->meeting->answer_size);
    close(server->sockets[slot].fd);
  }
}

static ru_meeting_outcome lead(const ru_meeting *meeting, int listener, double latest,
                               const void *request, void *answer) {
  meeting_server server = {.meeting = meeting};
  ru_meeting_outcome outcome = RU_MEETING_UNAVAILABLE;
  if (allocate(&server)) {
    server.sockets[server.socket_count++] = (struct pollfd){.fd = listener, .events = POLLIN};
    record_request(&server, meeting->rank, meeting->size, request);
    outcome = collect_requests(&server, latest);
  }
  /* Closed before any rank gets its answer, so that its next meeting cannot connect to this one. */
  close(listener);
  if (outcome == RU_MEETING_HELD &&
      !meeting->decide(meeting->context, server.requests, meeting->size, server.answers))
    outcome = RU_MEETING_UNAVAILABLE;
  send_answers(&server, outcome);
  if (outcome == RU_MEETING_HELD)
    memcpy(answer, answer_for(&server, meeting->rank), meeting->answer_size);
  release(&server);
  return outcome;
}

/* False if the leader went away without an answer. */
static bool follow(const ru_meeting *meeting, int leader, const void *request, void *answer,
                   ru_meeting_outcome *outcome) {
  ru_meeting_header header = {.rank = meeting->rank, .size = meeting->size};
  struct pollfd reply = {.fd = leader, .events = POLLIN};
  void *body = malloc(meeting->answer_size);
  bool answered = body && ru_meeting_send(leader, header, request, meeting->request_size) &&
                  ru_meeting_wait(&reply, 1, ru_now() + (2 * meeting->seconds)) &&
                  ru_meeting_receive(leader, &header, body, meeting->answer_size) &&
                  header.outcome >= RU_MEETING_HELD && header.outcome <= RU_MEETING_UNAVAILABLE;
  close(leader);
  if (answered && header.outcome == RU_MEETING_HELD)
    memcpy(answer, body, meeting->answer_size);
  free(body);
  *outcome = answered ? (ru_meeting_outcome)header.outcome : RU_MEETING_INCOMPLETE;
  return answered;
}

ru_meeting_outcome ru_meet(const ru_meeting *meeting, const void *request, void *answer,
                           bool *led) {
  *led = false;
  if (meeting->rank < 0 || meeting->rank >= meeting->size || meeting->size > RU_MEETING_MAX_SIZE)
    return RU_MEETING_CONFLICT;
  double latest = ru_now() + meeting->seconds;
  ru_meeting_outcome outcome = RU_MEETING_INCOMPLETE;
  ru_note_call(RU_CALLEE_RANKS, "the wait for the node's other ranks");
  /* A leader with nothing to wait for may leave as this rank comes. Each rank leaves only once. */
  for (int tries = 0; tries < meeting->size && ru_now() < latest; tries++) {
    int connection = ru_meeting_open(meeting->key, led);
    if (connection < 0)
      return RU_MEETING_UNAVAILABLE;
    if (*led)
      return lead(meeting, connection, latest, request, answer);
    if (follow(meeting, connection, request, answer, &outcome))
      break;
  }
  return outcome;
}

int ru_leave_notice(const ru_meeting *meeting, uint64_t value) {
  return ru_notice_post((ru_notice){meeting->key, meeting->rank, value});
}
