/* The ranks of a node meet before MPI exists: each sends a request, and the first to come (the
 * leader) decides for all and sends each its answer. They use an abstract Unix socket, which
 * leaves no file behind. A rank that goes on without an answer leaves a notice, so that those who
 * come later do not wait for it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RU_MEETING_MAX_SIZE = 4096 };

typedef enum {
  RU_MEETING_HELD,
  RU_MEETING_INCOMPLETE, /* a rank did not come in time, or the leader went away */
  RU_MEETING_CONFLICT,   /* the ranks disagree on who they are, or on how many */
  RU_MEETING_UNAVAILABLE /* the system refused a socket or memory */
} ru_meeting_outcome;

typedef struct {
  uint64_t key;   /* the same for the ranks of this job on this node, and for nobody else */
  int rank, size; /* on this node */
  double seconds; /* the leader's longest wait; the others wait twice as long for the leader */
  size_t request_size, answer_size;
  /* These three run on the leader alone. Their arrays are in rank order. */
  bool (*decide)(void *context, const void *requests, int count, void *answers);
  /* The seconds that it is worth waiting for the next rank, given those that are present. */
  double (*meeting_timeout)(void *context, const void *requests, const bool *present, int count);
  /* Makes a request of the value that a rank has left. False if no decision is possible now. */
  bool (*read_notice)(uint64_t value, void *request);
  void *context;
} ru_meeting;

/* Returns as soon as the last rank has come. `answer` is written only if the meeting was held. */
ru_meeting_outcome ru_meet(const ru_meeting *meeting, const void *request, void *answer, bool *led);

/* Returns a descriptor to keep open for as long as a rank may still come, or -1. */
int ru_leave_notice(const ru_meeting *meeting, uint64_t value);
