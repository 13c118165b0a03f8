/* Requests that the program frees while they are active. */
#include "cases.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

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

/* The second receive is cancelled too late, as a program does that is cleaning up. */
static void freed_when_done(void) {
  for (int cancels = 0; cancels < 2; cancels++) {
    int *buffer = count_up(SIM_PLAIN, COUNT, -1);
    MPI_Request request;
    MPI_Irecv(buffer, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Ssend(count_up(SIM_PLAIN, COUNT, 5), COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (cancels)
      MPI_Cancel(&request);
    MPI_Request_free(&request);
    EXPECT(counts_up(buffer, COUNT, 5));
    gpu_free(buffer);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

/* MPI matches the two messages in order, and finishes the small first one first. */
static void buffer_is_used_again(void) {
  if (rank == 1) {
    send_late(5);
    send_late(50);
    return;
  }
  int *buffer = post_and_free();
  MPI_Request request;
  MPI_Irecv(buffer, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(counts_up(buffer, COUNT, 50));
}

/* Staging tests its requests by this name, and the program's definition comes first. */
static atomic_int tests;

int PMPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
  __typeof__(&PMPI_Test) next = NULL;
  *(void **)&next = dlsym(RTLD_NEXT, __func__);
  tests++;
  return next(request, flag, status);
}

static void expect_one_test_for_each(void) {
  EXPECT(tests == 2);
}

/* One of the buffers is gone by the end. */
static void never_matched(void) {
  post_and_free();
  gpu_free(post_and_free());
  tests = 0;
  after_finalize = expect_one_test_for_each;
}

static int *late_buffer;

static void expect_late_message(void) {
  EXPECT(counts_up(late_buffer, COUNT / 2, -3) &&
         counts_up(late_buffer + (COUNT / 2), COUNT / 2, 3));
}

/* The message is short, and ends with zeros, as new host memory does. */
static void matched_during_finalize(void) {
  if (rank == 0) {
    late_buffer = post_and_free();
    after_finalize = expect_late_message;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    usleep(200000);
    MPI_Ssend(count_up(SIM_PLAIN, COUNT / 2, -3), COUNT / 2, MPI_INT, peer, 0, MPI_COMM_WORLD);
  }
}

static int synchronise_and_look(MPI_Comm comm, int key, void *buffer, void *unused) {
  (void)comm, (void)key, (void)unused;
  MPI_Ssend(count_up(SIM_PLAIN, COUNT, 100), COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT(counts_up(buffer, COUNT, 100));
  return MPI_SUCCESS;
}

static void known_in_a_callback_of_finalize(void) {
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, synchronise_and_look, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, post_and_free());
  MPI_Comm_free_keyval(&key);
}

static void unmatched_at_a_disconnect(void) {
  MPI_Comm comm;
  MPI_Request request;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Irecv(count_up(SIM_PLAIN, COUNT, -1), COUNT, MPI_INT, peer, 0, comm, &request);
  MPI_Request_free(&request);
  EXPECT(MPI_Comm_disconnect(&comm) == MPI_SUCCESS && comm == MPI_COMM_NULL);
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

/* The receive is there when the call returns, and is not written a second time. */
static void known_from_a_new_communicator(void) {
  for (int splits = 0; splits < 2; splits++) {
    int *buffer = rank == 0 ? post_and_free() : NULL;
    if (rank == 1)
      send_late(100);
    MPI_Comm made;
    if (splits)
      MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &made);
    else
      MPI_Comm_dup(MPI_COMM_WORLD, &made);
    EXPECT(rank == 1 || counts_up(buffer, COUNT, 100));
    EXPECT(rank == 1 || GPU(Memset)(buffer, 0, sizeof(int)) == 0);
    MPI_Barrier(made);
    EXPECT(GPU(DeviceSynchronize)() == 0 && (rank == 1 || counts_up(buffer, 1, 0)));
    MPI_Comm_free(&made);
  }
}

#ifdef OMPI_HAVE_MPI_EXT_FTMPI
static void known_from_an_agreement(void) {
  int *buffer = rank == 0 ? post_and_free() : NULL;
  if (rank == 1)
    send_late(100);
  MPIX_Comm_agree(MPI_COMM_WORLD, &(int){1});
  EXPECT(rank == 1 || counts_up(buffer, COUNT, 100));
}
#endif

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
                                {"freed-then-finalize", matched_during_finalize},
                                {"freed-then-split", known_from_a_new_communicator},
                                {"freed-then-callback", known_in_a_callback_of_finalize},
                                {"never-matched-disconnect", unmatched_at_a_disconnect},
                                {"freed-then-probe", known_from_a_probe},

#ifdef OMPI_HAVE_MPI_EXT_FTMPI
                                {"freed-then-agree", known_from_an_agreement},
#endif
                                {"freed-then-sent-on", sent_on},
                                {"freed-in-threads", delivered_by_another_thread},
                                {"freed-then-disconnect", disconnect},
                                {"freed-receives", many_receives},
                                {"freed-when-done", freed_when_done},
                                {"freed-then-reused", buffer_is_used_again},
                                {0}};
