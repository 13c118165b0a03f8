/* Requests that the program frees while they are active. */
#include "cases.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { COUNT = 8, LARGE_COUNT = 1 << 18 };

static int *post_and_free(void) {
  int *buffer = count_up(SIM_PLAIN, COUNT, -1);
  MPI_Request request;
  MPI_Irecv(buffer, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
  return buffer;
}

/* The pause lets the peer free its request first. */
static void send_late(int first) {
  usleep(200000);
  MPI_Ssend(count_up(SIM_PLAIN, COUNT, first), COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD);
}

static void never_matched(void) {
  if (rank == 0)
    post_and_free();
}

static void known_from_a_probe(void) {
  if (rank == 1) {
    send_late(100);
    send_late(200);
    return;
  }
  int *buffer = post_and_free();
  MPI_Message next;
  MPI_Mprobe(peer, 0, MPI_COMM_WORLD, &next, MPI_STATUS_IGNORE);
  EXPECT(counts_up(buffer, COUNT, 100));
  MPI_Mrecv(buffer, COUNT, MPI_INT, &next, MPI_STATUS_IGNORE);
  EXPECT(counts_up(buffer, COUNT, 200));
}

/* The library does not see MPI_Comm_split, so the send must deliver the receive before it reads. */
static void sent_on(void) {
  int *buffer = rank == 0 ? post_and_free() : count_up(SIM_PLAIN, COUNT, -1);
  if (rank == 1)
    send_late(100);
  MPI_Comm split;
  MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &split);
  MPI_Bcast(buffer, COUNT, MPI_INT, 0, split);
  EXPECT(counts_up(buffer, COUNT, 100));
  MPI_Comm_free(&split);
}

static void *probe_until(void *is_done) {
  for (int found = 0; !*(atomic_bool *)is_done; usleep(1000))
    MPI_Iprobe(peer, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  return NULL;
}

/* The job makes each copy slow, so the other thread is still copying when the next message comes.
 */
static void delivered_by_another_thread(void) {
  if (rank == 1) {
    send_late(100);
    usleep(200000);
    MPI_Send(&rank, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
    return;
  }
  int *buffer = post_and_free();
  atomic_bool is_done = false;
  pthread_t thread;
  pthread_create(&thread, NULL, probe_until, &is_done);
  MPI_Recv(&(int){0}, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT(counts_up(buffer, COUNT, 100));
  is_done = true;
  pthread_join(thread, NULL);
}

static void disconnect(void) {
  int *buffer = count_up(SIM_PLAIN, LARGE_COUNT, rank);
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Request request;
  if (rank == 0) {
    MPI_Isend(buffer, LARGE_COUNT, MPI_INT, peer, 0, comm, &request);
  } else {
    usleep(200000);
    MPI_Irecv(buffer, LARGE_COUNT, MPI_INT, peer, 0, comm, &request);
  }
  MPI_Request_free(&request);
  MPI_Comm_disconnect(&comm);
  EXPECT(rank == 0 || counts_up(buffer, LARGE_COUNT, 0));
}

static void many_receives(void) {
  enum { RECEIVES = 200 };
  int *buffer = count_up(SIM_PLAIN, RECEIVES, -1000);
  for (int i = 0; i < RECEIVES; i++) {
    MPI_Request request;
    MPI_Irecv(buffer + i, 1, MPI_INT, peer, i, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
  }
  for (int step = 0, i = 0; step < RECEIVES; step++, i = (i + 77) % RECEIVES)
    MPI_Ssend(&i, 1, MPI_INT, peer, i, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT(counts_up(buffer, RECEIVES, 0));
}

const scenario freed_cases[] = {{"never-matched", never_matched},
                                {"freed-then-probe", known_from_a_probe},
                                {"freed-then-sent-on", sent_on},
                                {"freed-in-threads", delivered_by_another_thread},
                                {"freed-then-disconnect", disconnect},
                                {"freed-receives", many_receives},
                                {0}};
