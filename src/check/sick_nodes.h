/* Traces transfers that fail, or are slow, to the nodes that they have in common. */
#pragma once

#include "check/trials/trial.h"

/* A ranking: a node keeps the highest that it gets. */
typedef enum ru_blame {
  RU_BLAME_NONE,
  RU_BLAME_ONE_LINK, /* its link with one neighbour, which has no other trouble either */
  RU_BLAME_BOTH_LINKS,
  RU_BLAME_INSIDE /* transfers that do not leave the node */
} ru_blame;

typedef struct ru_suspicion {
  bool is_traced;                    /* some nodes have the fault, and others do not */
  bool is_general;                   /* all have it, or another one */
  ru_blame blame;                    /* of this rank's node */
  char neighbour[RU_HOST_NAME_SIZE]; /* at the other end of the one link */
} ru_suspicion;

/* Collective. Call either right after ru_try_shapes on a point-to-point path, with its arguments
 * and its outcome. They do nothing on one node, or if the outcome shows no such trouble. The first
 * adds to `suspicion`, and may also follow ru_try_burst, with no shapes. The second raises
 * node-slow, and returns whether any rank has done so. */
void ru_trace_failure(ru_session *session, ru_block *block, int path, const ru_shape *shapes,
                      const ru_outcome *outcome, ru_suspicion *suspicion);
bool ru_trace_slowness(ru_session *session, ru_block *block, int path, const ru_shape *shapes,
                       const ru_outcome *outcome);

static inline bool ru_points_to_nodes(const ru_suspicion *suspicion) {
  return suspicion->is_traced && !suspicion->is_general;
}

/* For a rank of a node that is blamed. `trouble` is "fail" or "are slow". */
void ru_append_suspicion(const ru_suspicion *suspicion, const char *trouble, char *text,
                         size_t capacity);
const char *ru_remedy_for_blame(ru_blame blame);
