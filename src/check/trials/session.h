/* A series of transfers under the crash guard and the watchdog. Before each one it prepares the
 * message that a crash or a hang would print. */
#pragma once

#include "check/input.h"
#include "check/remedies/remedy.h"
#include "check/trials/block.h"

typedef struct ru_session {
  const ru_check_input *in;
  const ru_check_results *results; /* so far */
  ru_evidence evidence;
  /* For trials of collectives and windows alone: all ranks, and bounded groups. Each has size 0
   * until a trial needs it. */
  ru_comm groups[2];
  char *scratch;      /* host memory for the largest region; the caller lends it */
  uint32_t salt;      /* counts the transfers, alike on all ranks */
  bool some_works;    /* some point-to-point transfer of plain memory has worked */
  bool is_reversed;   /* messages go round the rings the other way */
  bool keeps_memory;  /* freeing device memory that MPI has seen could corrupt later messages */
  bool pool_is_extra; /* pool memory is tried only because RUNUP_CHECK_POOL asks */
  struct {
    bool failed;
    double seconds; /* of the quickest */
  } latest;         /* this rank's own transfers in the latest trial */
} ru_session;

/* Starts the crash guard. The watchdog must be running already. */
void ru_session_begin(ru_session *session, const ru_check_input *in,
                      const ru_check_results *results);
void ru_session_end(ru_session *session);

ru_remedy_set ru_session_append_remedies(ru_session *session, runup_memory memory, int path,
                                         ru_cause cause, char *text, size_t capacity);

/* For an MPI that fails on messages between host and device memory. */
void ru_append_way_past_mixed_pairs(char *text, size_t capacity);

/* Under RUNUP_TRACE it names the next transfer. It is collective then, so that the line is printed
 * before any rank can abort. */
void ru_session_announce(ru_session *session, ru_source source, int path, size_t bytes);

/* Waits until the link's other ranks are ready too, so that none takes a peer's slow GPU for a
 * fault of MPI. From then on, a hang or a crash inside MPI names this transfer. */
void ru_session_guard(ru_session *session, const ru_block *block, int path, ru_link link,
                      size_t bytes);

/* Replaces the transfer's deadline with a long one, for calls that may wait for a peer's GPU. */
void ru_session_allow_slow_peers(const ru_session *session);

/* Collective, and still guarded. Afterwards no rank is inside a transfer, and the watchdog is
 * disarmed until the next one. */
ru_outcome ru_session_agree(ru_session *session, ru_outcome own);

/* Collective: the largest value. */
int ru_session_max(ru_session *session, int value);

/* "host buffers", "device buffers from Kokkos". */
ru_text ru_describe_source(ru_source source);
