/* Small receives that are delivered with another, before their own wait. Rank 0 receives. */
#include "cases.h"

#include <pthread.h>
#include <unistd.h>

enum { COUNT = 256, RECEIVES = 3, UNTOUCHED = -5000 };

static int *buffers[RECEIVES];
static MPI_Request requests[RECEIVES];

static void post(int index, MPI_Comm comm) {
  buffers[index] = count_up(SIM_PLAIN, COUNT, UNTOUCHED);
  MPI_Irecv(buffers[index], COUNT, MPI_INT, peer, index, comm, &requests[index]);
}

static void send_ints(int index, int count, MPI_Comm comm) {
  MPI_Ssend(count_up(SIM_PLAIN, count, 1000 * index), count, MPI_INT, peer, index, comm);
}

/* Afterwards MPI has finished all of rank 0's receives. */
static void let_arrive(const int counts[RECEIVES], MPI_Comm comm) {
  for (int i = 0; i < RECEIVES; i++)
    if (rank == 0)
      post(i, comm);
    else
      send_ints(i, counts[i], comm);
  MPI_Barrier(comm);
}

static bool holds(int index, int count) {
  return counts_up(buffers[index], count, 1000 * index) &&
         counts_up(buffers[index] + count, COUNT - count, UNTOUCHED + count);
}

static int wait_for(int index) {
  MPI_Status status;
  int count = -1;
  MPI_Wait(&requests[index], &status);
  MPI_Get_count(&status, MPI_INT, &count);
  return status.MPI_TAG == index ? count : -1;
}

static void short_ones_on_both_sides(void) {
  const int counts[] = {1, COUNT, 77};
  let_arrive(counts, MPI_COMM_WORLD);
  if (rank == 1)
    return;
  EXPECT(wait_for(1) == COUNT && holds(0, 1) && holds(1, COUNT) && holds(2, 77));
  size_t copies = queued_copies();
  EXPECT(wait_for(0) == 1 && wait_for(2) == 77 && queued_copies() == copies);
}

static int errors;

static void count_error(MPI_Comm *comm, int *code, ...) {
  (void)comm, (void)code;
  errors++;
}

/* An error that went to the world would end the job. */
static void error_stays_with_its_request(void) {
  MPI_Comm comm;
  MPI_Errhandler handler;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  let_arrive((int[]){COUNT, COUNT + 1, COUNT}, comm);
  if (rank == 0) {
    EXPECT(wait_for(0) == COUNT && wait_for(2) == COUNT && errors == 0);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler); /* MPICH 4.0 raises a wait's error there */
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    EXPECT(errors == 1);
  }
  MPI_Errhandler_free(&handler);
  MPI_Comm_free(&comm);
}

static int *host_memory;

static void note_address(void *in, void *out, int *count, MPI_Datatype *type) {
  (void)in, (void)count, (void)type;
  host_memory = out;
}

/* An operation sees staging's host memory, and the next call of that size gets the same. */
static void find_next_host_memory(void) {
  static int on_host[COUNT];
  MPI_Op op;
  MPI_Op_create(note_address, true, &op);
  /* A reduction's memory has some room to spare. */
  MPI_Reduce_local(on_host, count_up(SIM_PLAIN, COUNT, 0), COUNT * 3 / 4, MPI_INT, op);
  MPI_Op_free(&op);
}

/* The test stands in for an MPI that has written both ends of a message, or only its start. */
static void partly_arrived(void) {
  for (int has_end = 0; has_end < 2; has_end++) {
    if (rank == 1) {
      send_ints(0, COUNT, MPI_COMM_WORLD);
      MPI_Barrier(MPI_COMM_WORLD);
      send_ints(1, COUNT, MPI_COMM_WORLD);
      continue;
    }
    find_next_host_memory();
    post(1, MPI_COMM_WORLD);
    post(0, MPI_COMM_WORLD);
    host_memory[0] = 1000;
    if (has_end)
      host_memory[COUNT - 1] = 1000 + COUNT - 1;
    EXPECT(wait_for(0) == COUNT && counts_up(buffers[1], 1, 1000) && !holds(1, COUNT));
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(wait_for(1) == COUNT && holds(1, COUNT));
  }
}

/* MPI's writing such bytes leaves no trace. */
static void message_ends_like_unwritten_memory(void) {
  int message[COUNT] = {0};
  if (rank == 0) {
    find_next_host_memory();
    post(1, MPI_COMM_WORLD);
    post(0, MPI_COMM_WORLD);
    memcpy(message + 8, host_memory + 8, sizeof message - (8 * sizeof(int)));
  }
  MPI_Bcast(message, COUNT, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 1) {
    MPI_Ssend(message, COUNT, MPI_INT, peer, 1, MPI_COMM_WORLD);
    send_ints(0, COUNT, MPI_COMM_WORLD);
    return;
  }
  EXPECT(wait_for(0) == COUNT && counts_up(buffers[1] + 8, 1, UNTOUCHED + 8));
  EXPECT(wait_for(1) == COUNT && memcmp(sim_backing(buffers[1]), message, sizeof message) == 0);
}

static void *wait_for_the_first(void *unused) {
  EXPECT(wait_for(0) == COUNT);
  return unused;
}

/* The job makes the batch slow, so the other thread is still copying this thread's receive. */
static void copied_by_another_thread(void) {
  let_arrive((int[]){COUNT, COUNT, COUNT}, MPI_COMM_WORLD);
  if (rank == 1)
    return;
  pthread_t thread;
  pthread_create(&thread, NULL, wait_for_the_first, NULL);
  usleep(300000);
  EXPECT(wait_for(1) == COUNT && holds(1, COUNT));
  *(int *)sim_backing(buffers[1]) = 7;
  pthread_join(thread, NULL);
  EXPECT(wait_for(2) == COUNT && counts_up(buffers[1], 1, 7) && holds(2, COUNT));
}

/* Its copy would fail, and that error is not the other call's. */
static void past_the_allocation(void) {
  static const int too_many[COUNT];
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (rank == 1) {
    MPI_Ssend(too_many, COUNT, MPI_INT, peer, 1, MPI_COMM_WORLD);
    send_ints(0, COUNT, MPI_COMM_WORLD);
    return;
  }
  post(0, MPI_COMM_WORLD);
  MPI_Irecv(count_up(SIM_PLAIN, 8, 0), COUNT, MPI_INT, peer, 1, MPI_COMM_WORLD, &requests[1]);
  EXPECT(MPI_Wait(&requests[0], MPI_STATUS_IGNORE) == MPI_SUCCESS);
  EXPECT(MPI_Wait(&requests[1], MPI_STATUS_IGNORE) != MPI_SUCCESS);
}

/* The standard forbids this, but bandwidth tests do it. */
static void all_into_one_buffer(void) {
  enum { MESSAGES = 8 };
  MPI_Request list[MESSAGES];
  for (int way = 0; way < 3; way++) {
    int *buffer = count_up(SIM_PLAIN, COUNT, UNTOUCHED);
    for (int i = 0; i < MESSAGES; i++)
      if (rank == 0)
        MPI_Irecv(buffer, COUNT, MPI_INT, peer, i + 1, MPI_COMM_WORLD, &list[i]);
      else
        send_ints(i + 1, COUNT, MPI_COMM_WORLD);
    if (rank == 1)
      send_ints(0, COUNT, MPI_COMM_WORLD);
    else
      post(0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
      continue;
    if (way == 0)
      MPI_Waitall(MESSAGES, list, (MPI_Status[MESSAGES]){0});
    if (way == 1)
      MPI_Wait(&list[0], MPI_STATUS_IGNORE);
    EXPECT(wait_for(0) == COUNT);
    MPI_Waitall(MESSAGES, list, (MPI_Status[MESSAGES]){0});
    EXPECT(counts_up(buffer, COUNT, 1000 * MESSAGES));
  }
}

/* The first buffer's address goes to a new array, and the second's to none. */
static void abandoned_receives(void) {
  let_arrive((int[]){COUNT, COUNT, COUNT}, MPI_COMM_WORLD);
  if (rank == 1)
    return;
  MPI_Cancel(&requests[0]);
  gpu_free(buffers[0]);
  int *again = count_up(SIM_PLAIN, COUNT, 5);
  gpu_free(buffers[1]);
  EXPECT(again == buffers[0] && wait_for(2) == COUNT && counts_up(again, COUNT, 5));
}

/* The job makes the second copy fail, which is the early one. */
static void early_copy_fails(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  let_arrive((int[]){COUNT, COUNT, 0}, MPI_COMM_WORLD);
  if (rank == 1)
    return;
  EXPECT(MPI_Wait(&requests[0], MPI_STATUS_IGNORE) != MPI_SUCCESS);
  EXPECT(wait_for(1) == COUNT && holds(1, COUNT) && wait_for(2) == 0);
}

/* A freed receive may hold an older message for the same buffer. */
static void none_beside_a_freed_receive(void) {
  MPI_Request freed;
  MPI_Irecv(count_up(SIM_PLAIN, 1, 0), 1, MPI_INT, peer, 9, MPI_COMM_WORLD, &freed);
  MPI_Request_free(&freed);
  let_arrive((int[]){COUNT, COUNT, COUNT}, MPI_COMM_WORLD);
  EXPECT(rank == 1 ||
         (wait_for(0) == COUNT && holds(1, 0) && wait_for(1) == COUNT && wait_for(2) == COUNT));
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Ssend(&rank, 1, MPI_INT, peer, 9, MPI_COMM_WORLD);
}

/* Neither call has finished the receive, so it is still to be delivered. */
static void refused_and_unfinished_tests(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  if (rank == 0) {
    MPI_Status status = {.MPI_ERROR = 1234};
    int done = 1;
    post(0, MPI_COMM_WORLD);
    EXPECT(MPI_Test(&requests[0], NULL, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI_Testall(1, requests, &done, &status);
    EXPECT(!done && status.MPI_ERROR == 1234 && GPU(DeviceSynchronize)() == 0 && holds(0, 0));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1)
    send_ints(0, COUNT, MPI_COMM_WORLD);
  EXPECT(rank == 1 || (wait_for(0) == COUNT && holds(0, COUNT)));
}

/* ---- Long lists, whose handles MPI passes from thread to thread ---- */

enum { THREADS = 3, LONG = 100, ROUNDS = 60 };

static void *finish_long_lists(void *own) {
  int tag = *(int *)own;
  int on_host[LONG];
  int *on_device = count_up(SIM_PLAIN, LONG, 0);
  MPI_Request list[LONG];
  for (int round = 0; round < ROUNDS; round++) {
    int *buffer = (round + tag) % 2 ? on_host : on_device;
    for (int i = 0; i < LONG; i++)
      MPI_Irecv(buffer + i, 1, MPI_INT, peer, tag, MPI_COMM_WORLD, &list[i]);
    for (int i = 0; i < LONG; i++)
      MPI_Send(&(int){(round * THREADS) + tag + i}, 1, MPI_INT, peer, tag, MPI_COMM_WORLD);
    for (int i = 0, index = 0; i < LONG / 2; i++) {
      MPI_Waitany(LONG, list, &index, MPI_STATUS_IGNORE);
      EXPECT(counts_up(buffer + index, 1, (round * THREADS) + tag + index));
    }
    MPI_Waitall(LONG, list, (MPI_Status[LONG]){0});
    EXPECT(counts_up(buffer, LONG, (round * THREADS) + tag));
  }
  return NULL;
}

static void long_lists_in_threads(void) {
  pthread_t threads[THREADS];
  int tags[THREADS];
  for (int i = 0; i < THREADS; i++) {
    tags[i] = i;
    pthread_create(&threads[i], NULL, finish_long_lists, &tags[i]);
  }
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}

/* It runs inside MPI_Waitall, when MPI has freed the first request. So its own gets that handle. */
static int receive_on_the_host(void *unused) {
  int number = 0;
  MPI_Request request;
  MPI_Irecv(&number, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  MPI_Send(&(int){9}, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(number == 9 && !unused);
  return MPI_SUCCESS;
}

static int give_empty_status(void *unused, MPI_Status *status) {
  (void)unused;
  MPI_Status_set_cancelled(status, 0);
  return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int ignore_cancel(void *unused, int is_complete) {
  (void)unused, (void)is_complete;
  return MPI_SUCCESS;
}

static void handle_is_used_again_in_the_call(void) {
  if (rank == 1) {
    send_ints(0, COUNT, MPI_COMM_WORLD);
    return;
  }
  post(0, MPI_COMM_WORLD);
  MPI_Grequest_start(give_empty_status, receive_on_the_host, ignore_cancel, NULL, &requests[1]);
  MPI_Grequest_complete(requests[1]);
  MPI_Waitall(2, requests, (MPI_Status[2]){0});
  EXPECT(holds(0, COUNT));
}

const scenario early_cases[] = {{"early-short", short_ones_on_both_sides},
                                {"early-error", error_stays_with_its_request},
                                {"early-in-part", partly_arrived},
                                {"early-no-trace", message_ends_like_unwritten_memory},
                                {"early-in-threads", copied_by_another_thread},
                                {"early-past-the-allocation", past_the_allocation},
                                {"one-buffer", all_into_one_buffer},
                                {"abandoned", abandoned_receives},
                                {"early-copy-fails", early_copy_fails},
                                {"early-beside-freed", none_beside_a_freed_receive},
                                {"refused-test", refused_and_unfinished_tests},
                                {"long-lists-in-threads", long_lists_in_threads},
                                {"handle-used-again", handle_is_used_again_in_the_call},
                                {0}};
