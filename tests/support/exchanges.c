#include "exchanges.h"

#include "gpu_memory.h"

#include <stdlib.h>
#include <string.h>

static void *allocate(size_t bytes) {
  void *memory = calloc(bytes, 1);
  if (!memory)
    abort();
  return memory;
}

/* ---- Datatypes ---- */

static int draw_distance(unsigned *state) {
  *state = (*state * 1664525) + 1013904223;
  return 2 + (int)((*state >> 16) % 5);
}

static MPI_Datatype make_indexed(int doubles) {
  int *places = allocate((size_t)doubles * sizeof *places);
  unsigned state = 1;
  for (int i = 1; i < doubles; i++)
    places[i] = places[i - 1] + draw_distance(&state);
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_indexed_block(doubles, 1, places, MPI_DOUBLE, &type);
  free(places);
  return type;
}

static MPI_Datatype make_backwards(int doubles) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(doubles, 1, -2, MPI_DOUBLE, &type);
  return type;
}

static MPI_Datatype make_struct_of_vectors(int doubles) {
  size_t members = (size_t)doubles / 2;
  int *ones = allocate(members * sizeof *ones);
  MPI_Aint *places = allocate(members * sizeof *places);
  MPI_Datatype *types = (MPI_Datatype *)allocate(members * sizeof(MPI_Datatype));
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &pair);
  unsigned state = 1;
  for (size_t i = 0; i < members; i++) {
    ones[i] = 1;
    places[i] = i == 0 ? 0 : places[i - 1] + ((2 + draw_distance(&state)) * (int)sizeof(double));
    types[i] = pair;
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_struct((int)members, ones, places, types, &type);
  MPI_Type_free(&pair);
  free(ones);
  free(places);
  free((void *)types);
  return type;
}

const exchange_kind exchange_kinds[EXCHANGE_KINDS] = {
    [ONE_TINY] = {"One of 8 B", 1, 1, .ending = WAIT_FOR_ALL},
    [MANY_SMALL] = {"480 of 1 KiB, MPI_Test on each", 480, 1 << 7, .ending = TEST_EACH},
    [SIX_MEDIUM] = {"6 of 128 KiB", 6, 1 << 14, .ending = WAIT_FOR_ALL},
    [ONE_LARGE] = {"One of 16 MiB", 1, 1 << 21, .ending = WAIT_FOR_ALL},
    [INDEXED] = {"Indexed, 100,000 doubles", 1, 100000, WAIT_FOR_ALL, make_indexed},
    [BACKWARDS] = {"Negative stride, 100,000 doubles", 1, 100000, WAIT_FOR_ALL, make_backwards},
    [STRUCT_OF_VECTORS] = {"Struct of 100,000 vectors", 1, 200000, WAIT_FOR_ALL,
                           make_struct_of_vectors},
    [MANY_ARRIVED] = {"MPI_Waitany, 10,000 arrived", 10000, 8, .ending = WAIT_FOR_ANY},
    [MANY_PENDING] = {"MPI_Testall, 10,000 pending", 10000, 8, .ending = TEST_PENDING}};

/* ---- Buffers ---- */

static void describe_messages(exchange_state *state, bool is_by_hand) {
  bool has_gaps = state->kind.make_type && !is_by_hand;
  state->count = has_gaps ? 1 : state->kind.doubles;
  state->type = has_gaps ? state->kind.make_type(state->kind.doubles) : MPI_DOUBLE;
  if (has_gaps)
    MPI_Type_commit(&state->type);
  MPI_Aint lowest = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(state->type, &lowest, &extent);
  state->start = (size_t)-lowest;
  state->spacing = (size_t)(extent * state->count) + (is_by_hand ? 0 : 256);
  state->bytes = state->spacing * (size_t)state->kind.messages;
}

/* Both ranks send the same numbers, and none of them is 0. */
exchange_state begin_exchange(int kind, bool is_by_hand) {
  exchange_state state = {exchange_kinds[kind], .lets_all_arrive = kind == MANY_ARRIVED};
  MPI_Comm_rank(MPI_COMM_WORLD, &state.peer);
  state.peer ^= 1;
  describe_messages(&state, is_by_hand);
  state.requests = (MPI_Request *)allocate(2 * (size_t)state.kind.messages * sizeof(MPI_Request));
  state.send = gpu_allocate_plain(state.bytes);
  state.receive = gpu_allocate_plain(state.bytes);
  double *numbers = allocate(state.bytes);
  (void)GPU(Memcpy)(state.receive, numbers, state.bytes, GPU(MemcpyDefault));
  for (size_t i = 0; i < state.bytes / sizeof *numbers; i++)
    numbers[i] = 0.1 + (double)i;
  (void)GPU(Memcpy)(state.send, numbers, state.bytes, GPU(MemcpyDefault));
  (void)GPU(DeviceSynchronize)();
  free(numbers);
  if (is_by_hand) {
    state.pinned = allocate(2 * state.bytes);
    (void)GPU(HostRegister)(state.pinned, 2 * state.bytes, 0);
  }
  return state;
}

static char *packed_copy(const exchange_state *state, const char *buffer, int *bytes) {
  char *on_host = allocate(state->bytes);
  char *packed = allocate(state->bytes);
  (void)GPU(Memcpy)(on_host, buffer, state->bytes, GPU(MemcpyDefault));
  *bytes = 0;
  for (size_t at = state->start; at < state->bytes; at += state->spacing)
    MPI_Pack(on_host + at, state->count, state->type, packed, (int)state->bytes, bytes,
             MPI_COMM_SELF);
  free(on_host);
  return packed;
}

bool end_exchange(exchange_state *state) {
  int bytes = 0;
  char *sent = packed_copy(state, state->send, &bytes);
  char *received = packed_copy(state, state->receive, &bytes);
  bool is_right = bytes > 0 && memcmp(sent, received, (size_t)bytes) == 0;
  free(sent);
  free(received);
  free((void *)state->requests);
  gpu_free(state->send);
  gpu_free(state->receive);
  if (state->type != MPI_DOUBLE)
    MPI_Type_free(&state->type);
  return is_right;
}

/* ---- The exchange ---- */

static void copy_by_hand(const exchange_state *state, void *to, const void *from) {
  if (!state->pinned)
    return;
  (void)GPU(MemcpyAsync)(to, from, state->bytes, GPU(MemcpyDefault), NULL);
  (void)GPU(StreamSynchronize)(NULL);
}

static void finish_requests(const exchange_state *state) {
  int messages = state->kind.messages;
  /* It is volatile since gcc takes MPICH's constant for an array that is too short. */
  MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
  for (int i = 0; i < messages && state->kind.ending == TEST_EACH; i++)
    for (int done = 0; !done;)
      MPI_Test(&state->requests[i], &done, MPI_STATUS_IGNORE);
  for (int i = 0, index = 0; i < messages && state->kind.ending == WAIT_FOR_ANY; i++)
    MPI_Waitany(messages, state->requests, &index, MPI_STATUS_IGNORE);
  MPI_Waitall(2 * messages, state->requests, ignored);
}

static double time_pending_test(const exchange_state *state) {
  MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
  int done = 0;
  MPI_Testall(state->kind.messages, state->requests, &done, ignored); /* it fills the caches */
  double began = MPI_Wtime();
  MPI_Testall(state->kind.messages, state->requests, &done, ignored);
  double seconds = MPI_Wtime() - began;
  MPI_Barrier(MPI_COMM_WORLD);
  return seconds;
}

double run_exchange(const exchange_state *state) {
  size_t messages = (size_t)state->kind.messages;
  char *send = state->pinned ? state->pinned : state->send;
  char *receive = state->pinned ? state->pinned + state->bytes : state->receive;
  MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
  double began = MPI_Wtime();
  for (size_t i = 0; i < messages; i++)
    MPI_Irecv(receive + state->start + (i * state->spacing), state->count, state->type, state->peer,
              0, MPI_COMM_WORLD, &state->requests[i]);
  double pending = state->kind.ending == TEST_PENDING ? time_pending_test(state) : 0;
  copy_by_hand(state, send, state->send);
  for (size_t i = 0; i < messages; i++)
    MPI_Isend(send + state->start + (i * state->spacing), state->count, state->type, state->peer, 0,
              MPI_COMM_WORLD, &state->requests[messages + i]);
  if (state->lets_all_arrive) {
    MPI_Waitall((int)messages, state->requests + messages, ignored);
    MPI_Barrier(MPI_COMM_WORLD);
    began = MPI_Wtime();
  }
  finish_requests(state);
  copy_by_hand(state, state->receive, receive);
  return state->kind.ending == TEST_PENDING ? pending : MPI_Wtime() - began;
}
