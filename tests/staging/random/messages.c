/* Point-to-point, round a ring of a drawn step, which may be each rank by itself. */
#include "trial.h"

typedef struct ring {
  int to, from;
} ring;

static ring draw_ring(trial *each) {
  int step = draw(each, each->size + 1);
  if (step == each->size) /* a line, whose ends have no peer */
    return (ring){each->rank + 1 < each->size ? each->rank + 1 : MPI_PROC_NULL,
                  each->rank > 0 ? each->rank - 1 : MPI_PROC_NULL};
  return (ring){(each->rank + step) % each->size, (each->rank + each->size - step) % each->size};
}

static void note_status(trial *each, const MPI_Status *status) {
  int bytes = 0;
  MPI_Get_count(status, MPI_BYTE, &bytes);
  note_number(each, bytes);
  note_number(each, status->MPI_SOURCE);
  note_number(each, status->MPI_TAG);
}

typedef struct buffers {
  message data;
  char *send, *receive;
} buffers;

/* The receive may have room for more than comes. */
static buffers draw_buffers(trial *each) {
  buffers made = {draw_message(each), NULL, NULL};
  made.data.count[RECEIVE] += draw(each, 3);
  made.send = lay_out(each, SEND, made.data.type[SEND], made.data.count[SEND]);
  made.receive = lay_out(each, RECEIVE, made.data.type[RECEIVE], made.data.count[RECEIVE]);
  return made;
}

#define OUT(one) (one).send, (one).data.count[SEND], (one).data.type[SEND]
#define IN(one) (one).receive, (one).data.count[RECEIVE], (one).data.type[RECEIVE]

static void send_in_any_mode(trial *each, buffers one, int to, int tag, MPI_Request *request) {
  int mode = draw_own(each, 4);
  *request = MPI_REQUEST_NULL;
  if (draw_own(each, 2))
    (__typeof__(&MPI_Send)[]){MPI_Send, MPI_Ssend, MPI_Rsend, MPI_Bsend}[mode](OUT(one), to, tag,
                                                                               MPI_COMM_WORLD);
  else if (mode == 0)
    EITHER(each, MPI_Isend, OUT(one), to, tag, MPI_COMM_WORLD, request);
  else
    (__typeof__(&MPI_Isend)[]){MPI_Issend, MPI_Irsend,
                               MPI_Ibsend}[mode - 1](OUT(one), to, tag, MPI_COMM_WORLD, request);
}

void try_messages(trial *each) {
  ring peers = draw_ring(each);
  int count = 1 + draw(each, 4);
  bool is_persistent = draw(each, 3) == 0;
  buffers all[MOST_TYPES];
  MPI_Request requests[MOST_REQUESTS];
  MPI_Status statuses[MOST_REQUESTS];
  tell(each, is_persistent ? "persistent-messages" : "messages");
  for (int i = 0; i < count; i++)
    all[i] = draw_buffers(each);
  ready();
  for (int i = 0; i < count; i++)
    if (is_persistent) {
      EITHER(each, MPI_Recv_init, IN(all[i]), peers.from, i, MPI_COMM_WORLD, &requests[i]);
      (draw_own(each, 2) ? MPI_Send_init : MPI_Ssend_init)(OUT(all[i]), peers.to, i, MPI_COMM_WORLD,
                                                           &requests[count + i]);
    } else {
      EITHER(each, MPI_Irecv, IN(all[i]), peers.from, i, MPI_COMM_WORLD, &requests[i]);
    }
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; !is_persistent && i < count; i++)
    send_in_any_mode(each, all[i], peers.to, i, &requests[count + i]);
  if (draw_own(each, 2))
    free_types(each);
  if (is_persistent) {
    repeat(each, 2 * count, requests);
    return;
  }
  bool has_statuses = draw_own(each, 2);
  finish(each, 2 * count, requests, has_statuses ? statuses : NULL);
  note_bytes(each);
  for (int i = 0; has_statuses && i < count; i++)
    note_status(each, &statuses[i]);
}

void try_exchange(trial *each) {
  ring peers = draw_ring(each);
  buffers one = draw_buffers(each);
  MPI_Status status;
  ready();
  int way = draw(each, 4);
  tell(each, way % 2 ? "replace" : "sendrecv");
#if MPI_VERSION >= 4
  /* MPICH 4.0 has no case for a null peer in these two, and frees a derived type too early. Staging
   * makes such a type for pairs. */
  if (way >= 2 && each->type_count == 0 && !is_pair(one.data.type[SEND])) {
    peers = (ring){(each->rank + 1) % each->size, (each->rank + each->size - 1) % each->size};
    MPI_Request request;
    if (way == 2)
      MPI_Isendrecv(OUT(one), peers.to, 0, IN(one), peers.from, 0, MPI_COMM_WORLD, &request);
    else
      MPI_Isendrecv_replace(IN(one), peers.to, 0, peers.from, 0, MPI_COMM_WORLD, &request);
    finish(each, 1, &request, NULL);
    return;
  }
#endif
  if (way % 2)
    EITHER(each, MPI_Sendrecv_replace, IN(one), peers.to, 0, peers.from, 0, MPI_COMM_WORLD,
           &status);
  else
    EITHER(each, MPI_Sendrecv, OUT(one), peers.to, 0, IN(one), peers.from, 0, MPI_COMM_WORLD,
           &status);
  note_bytes(each);
  note_status(each, &status);
}

/* The program learns from a later message that the freed receive is done. */
static void receive_with_freed_request(buffers one, ring peers) {
  MPI_Request request;
  MPI_Irecv(IN(one), peers.from, 0, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Ssend(OUT(one), peers.to, 0, MPI_COMM_WORLD);
  MPI_Sendrecv(NULL, 0, MPI_INT, peers.to, 1, NULL, 0, MPI_INT, peers.from, 1, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

void try_unusual_receive(trial *each) {
  static const char *const names[] = {"cancelled", "freed-receive", "freed-send", "matched",
                                      "matched-later"};
  ring peers = draw_ring(each);
  buffers one = draw_buffers(each);
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Message matched;
  int way = draw(each, 5);
  tell(each, names[way]);
  ready();
  if (way == 0) {
    MPI_Irecv(IN(one), MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
  } else if (way == 1) {
    receive_with_freed_request(one, peers);
  } else if (way == 2) {
    MPI_Isend(OUT(one), peers.to, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Request_free(&requests[0]);
    EITHER(each, MPI_Recv, IN(one), peers.from, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Isend(OUT(one), peers.to, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Mprobe(peers.from, 0, MPI_COMM_WORLD, &matched, MPI_STATUS_IGNORE);
    if (way == 3)
      EITHER(each, MPI_Mrecv, IN(one), &matched, MPI_STATUS_IGNORE);
    else
      EITHER(each, MPI_Imrecv, IN(one), &matched, &requests[1]);
  }
  if (way != 1)
    finish(each, 2, requests, NULL);
}
