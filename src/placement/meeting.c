#include "placement/meeting.h"

#include "placement/meeting_socket.h"
#include "util/host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Room for connections that never say who they are. */
enum { SPARE_PLACES = 16, SILENT = -1 };

typedef struct {
  const ru_meeting *meeting;
  struct pollfd *sockets; /* the listener, then the guests */
  int *rank_at;           /* for each socket, or SILENT */
  int socket_count;
  bool *present; /* by rank */
  int arrivals;
  bool conflict;
  char *requests, *answers, *incoming;
} room;

static bool furnish(room *hall) {
  const ru_meeting *meeting = hall->meeting;
  size_t size = (size_t)meeting->size;
  hall->sockets = calloc(size + SPARE_PLACES, sizeof *hall->sockets);
  hall->rank_at = calloc(size + SPARE_PLACES, sizeof *hall->rank_at);
  hall->present = calloc(size, sizeof *hall->present);
  hall->requests = calloc(size, meeting->request_size);
  hall->answers = calloc(size, meeting->answer_size);
  hall->incoming = malloc(meeting->request_size);
  return hall->sockets && hall->rank_at && hall->present && hall->requests && hall->answers &&
         hall->incoming;
}

static void clear_out(room *hall) {
  free(hall->sockets);
  free(hall->rank_at);
  free(hall->present);
  free(hall->requests);
  free(hall->answers);
  free(hall->incoming);
}

/* A rank that cannot be seated still counts, so that all hear of the conflict without a wait. */
static int seat(room *hall, int rank, int size, const void *request) {
  const ru_meeting *meeting = hall->meeting;
  hall->arrivals++;
  if (size != meeting->size || rank < 0 || rank >= size || hall->present[rank]) {
    hall->conflict = true;
    return meeting->rank;
  }
  hall->present[rank] = true;
  memcpy(hall->requests + ((size_t)rank * meeting->request_size), request, meeting->request_size);
  return rank;
}

static void show_out(room *hall, int place) {
  close(hall->sockets[place].fd);
  hall->socket_count--;
  hall->sockets[place] = hall->sockets[hall->socket_count];
  hall->rank_at[place] = hall->rank_at[hall->socket_count];
}

static void hear(room *hall, int place) {
  ru_meeting_header header;
  if (hall->rank_at[place] == SILENT) {
    if (ru_meeting_receive(hall->sockets[place].fd, &header, hall->incoming,
                           hall->meeting->request_size)) {
      hall->rank_at[place] = seat(hall, header.rank, header.size, hall->incoming);
      return;
    }
  } else { /* it has hung up, so its seat is free for a rank that is alive */
    hall->arrivals--;
    hall->present[hall->rank_at[place]] = hall->rank_at[place] == hall->meeting->rank;
  }
  show_out(hall, place);
}

static bool admit(room *hall) {
  int guest = ru_meeting_admit(hall->sockets[0].fd);
  if (guest < 0)
    return errno == EAGAIN;
  for (int place = 1; hall->socket_count == hall->meeting->size + SPARE_PLACES; place++)
    if (hall->rank_at[place] == SILENT)
      show_out(hall, place);
  hall->rank_at[hall->socket_count] = SILENT;
  hall->sockets[hall->socket_count++] = (struct pollfd){.fd = guest, .events = POLLIN};
  return true;
}

static ru_meeting_outcome gather(room *hall) {
  double deadline = ru_now() + hall->meeting->seconds;
  while (hall->arrivals < hall->meeting->size) {
    if (!ru_meeting_wait(hall->sockets, hall->socket_count, deadline))
      return hall->conflict ? RU_MEETING_CONFLICT : RU_MEETING_INCOMPLETE;
    for (int place = hall->socket_count - 1; place > 0; place--)
      if (hall->sockets[place].revents)
        hear(hall, place);
    if (hall->sockets[0].revents && hall->arrivals < hall->meeting->size && !admit(hall))
      return RU_MEETING_UNAVAILABLE;
  }
  return hall->conflict ? RU_MEETING_CONFLICT : RU_MEETING_HELD;
}

static const char *answer_for(const room *hall, int rank) {
  return hall->answers + ((size_t)rank * hall->meeting->answer_size);
}

static void dismiss(room *hall, ru_meeting_outcome outcome) {
  for (int place = 1; place < hall->socket_count; place++) {
    int rank = hall->rank_at[place];
    if (rank != SILENT)
      ru_meeting_send(hall->sockets[place].fd, (ru_meeting_header){.outcome = (int32_t)outcome},
                      answer_for(hall, rank), hall->meeting->answer_size);
    close(hall->sockets[place].fd);
  }
}

static ru_meeting_outcome lead(const ru_meeting *meeting, int listener, const void *request,
                               void *answer) {
  room hall = {.meeting = meeting};
  ru_meeting_outcome outcome = RU_MEETING_UNAVAILABLE;
  if (furnish(&hall)) {
    hall.sockets[hall.socket_count++] = (struct pollfd){.fd = listener, .events = POLLIN};
    seat(&hall, meeting->rank, meeting->size, request);
    outcome = gather(&hall);
  }
  /* Before anyone leaves, so that a rank's next meeting cannot find this one. */
  close(listener);
  if (outcome == RU_MEETING_HELD &&
      !meeting->decide(meeting->context, hall.requests, meeting->size, hall.answers))
    outcome = RU_MEETING_UNAVAILABLE;
  dismiss(&hall, outcome);
  if (outcome == RU_MEETING_HELD)
    memcpy(answer, answer_for(&hall, meeting->rank), meeting->answer_size);
  clear_out(&hall);
  return outcome;
}

static ru_meeting_outcome follow(const ru_meeting *meeting, int leader, const void *request,
                                 void *answer) {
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
  return answered ? (ru_meeting_outcome)header.outcome : RU_MEETING_INCOMPLETE;
}

ru_meeting_outcome ru_meet(const ru_meeting *meeting, const void *request, void *answer) {
  if (meeting->rank < 0 || meeting->rank >= meeting->size || meeting->size > RU_MEETING_MAX_SIZE)
    return RU_MEETING_CONFLICT;
  bool leading = false;
  int door = ru_meeting_enter(meeting->key, &leading);
  if (door < 0)
    return RU_MEETING_UNAVAILABLE;
  return leading ? lead(meeting, door, request, answer) : follow(meeting, door, request, answer);
}
