/* Point-to-point, round a ring of a drawn step, which may be each rank by itself. */
#include "trial.h"

#include <limits.h>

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
static buffers draw_buffers(trial *each, bool is_replaced) {
  buffers made = {draw_message(each), NULL, NULL};
  int spare = draw(each, 3);
  made.send = lay_out(each, SEND, made.data.type[SEND], made.data.count[SEND]);
  made.receive = lay_out_with_spare(each, RECEIVE, made.data.type[RECEIVE],
                                    made.data.count[RECEIVE], is_replaced ? 0 : spare);
  made.data.count[RECEIVE] += is_replaced ? 0 : spare;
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
    all[i] = draw_buffers(each, false);
  ready(each);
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
  int way = draw(each, 4);
  buffers one = draw_buffers(each, way % 2);
  MPI_Status status;
  ready(each);
  tell(each, way % 2 ? "replace" : "sendrecv");
#if MPI_VERSION >= 4
  /* MPICH 4.0 has no case for a null peer in these two, and frees a derived type too early. It
   * replaces pairs wrongly. */
  if (way >= 2 && each->type_count == 0 && !(way == 3 && is_pair(one.data.type[SEND]))) {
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

/* Calls that return on no rank before all have made them. */
static void synchronise_and_look(trial *each) {
  static const char *const names[] = {"barrier", "dup",    "split", "create",
                                      "grid",    "window", "file",  "sum"};
  int way = draw(each, sizeof names / sizeof *names);
  MPI_Comm made = MPI_COMM_NULL;
  MPI_Group all;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  tell(each, names[way]);
  if (way == 0)
    MPI_Barrier(MPI_COMM_WORLD);
  else if (way == 1)
    MPI_Comm_dup(MPI_COMM_WORLD, &made);
  else if (way == 2)
    MPI_Comm_split(MPI_COMM_WORLD, each->rank % 2, 0, &made);
  else if (way == 3)
    MPI_Comm_create(MPI_COMM_WORLD, all, &made);
  else if (way == 4)
    MPI_Cart_create(MPI_COMM_WORLD, 1, &each->size, &(int){0}, 0, &made);
  else if (way == 5)
    MPI_Win_allocate(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &(void *){NULL}, &window);
  else if (way == 6)
    MPI_File_set_view(scratch_file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
  else
    MPI_Allreduce(&way, &(int){0}, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  note_bytes(each);
  refill(each, RECEIVE); /* a late delivery would overwrite this */
  MPI_Group_free(&all);
  if (made != MPI_COMM_NULL)
    MPI_Comm_free(&made);
  if (window != MPI_WIN_NULL)
    MPI_Win_free(&window);
}

/* The end of MPI_Ssend shows that the receive is done only if the message is small. */
void try_freed_receive(trial *each) {
  enum { MOST_BYTES = 512 };
  ring peers = draw_ring(each);
  buffers one;
  for (int bytes = INT_MAX; bytes > MOST_BYTES; bytes *= one.data.count[SEND]) {
    free_types(each);
    each->used[SEND] = each->used[RECEIVE] = 0;
    one = draw_buffers(each, false);
    MPI_Type_size(one.data.type[SEND], &bytes);
  }
  MPI_Request request;
  bool is_persistent = draw_own(each, 2);
  bool is_freed_late = draw(each, 3) == 0;
  tell(each, "freed-receive");
  ready(each);
  (is_persistent ? MPI_Recv_init : MPI_Irecv)(IN(one), peers.from, 0, MPI_COMM_WORLD, &request);
  if (is_persistent)
    MPI_Start(&request);
  if (!is_freed_late)
    MPI_Request_free(&request);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Ssend(OUT(one), peers.to, 0, MPI_COMM_WORLD);
  if (!is_freed_late) {
    synchronise_and_look(each);
    return;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Request_free(&request);
  note_bytes(each);
  refill(each, RECEIVE); /* a late delivery would overwrite this */
}

void try_unusual_receive(trial *each) {
  static const char *const names[] = {"cancelled", "freed-send", "matched", "matched-later"};
  ring peers = draw_ring(each);
  buffers one = draw_buffers(each, false);
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Message matched;
  int way = draw(each, 4);
  tell(each, names[way]);
  ready(each);
  if (way == 0) {
    MPI_Irecv(IN(one), MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
  } else if (way == 1) {
    MPI_Isend(OUT(one), peers.to, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Request_free(&requests[0]);
    EITHER(each, MPI_Recv, IN(one), peers.from, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Isend(OUT(one), peers.to, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Mprobe(peers.from, 0, MPI_COMM_WORLD, &matched, MPI_STATUS_IGNORE);
    if (way == 2)
      EITHER(each, MPI_Mrecv, IN(one), &matched, MPI_STATUS_IGNORE);
    else
      EITHER(each, MPI_Imrecv, IN(one), &matched, &requests[1]);
  }
  finish(each, 2, requests, NULL);
}
