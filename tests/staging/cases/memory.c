/* The pool of pinned memory. */
#include "cases.h"

enum { MIB = 1 << 20, INTS_IN_MIB = MIB / sizeof(int) };

static int times_pinned(void) {
  return sim_count("register", SIM_ANY_DEVICE);
}

static void steady_state(void) {
  int *send = count_up(SIM_PLAIN, INTS_IN_MIB, rank);
  int *receive = count_up(SIM_PLAIN, INTS_IN_MIB, -1);
  int after_first_step = 0;
  for (int step = 0; step < 5; step++) {
    for (int count = 1; count <= INTS_IN_MIB; count *= 3)
      exchange(send, receive, count, MPI_INT);
    after_first_step = step == 0 ? times_pinned() : after_first_step;
  }
  EXPECT(after_first_step > 0 && times_pinned() == after_first_step);
}

/* A size that grows at each step must not leave all the earlier ones pinned. */
static void idle_memory_is_bounded(void) {
  enum { LARGEST_MIB = 64, MOST_IDLE_MIB = 256 };
  char *buffer = gpu_allocate(SIM_PLAIN, (size_t)LARGEST_MIB * MIB);
  for (int mib = 16; mib <= LARGEST_MIB; mib += 4) {
    MPI_Request request;
    MPI_Irecv(buffer, mib * MIB, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    EXPECT(sim_pinned_bytes() <= (size_t)(MOST_IDLE_MIB + mib + mib / 8) * MIB);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  EXPECT(sim_pinned_bytes() <= (size_t)MOST_IDLE_MIB * MIB);
  EXPECT(sim_count("unregister", SIM_ANY_DEVICE) > 0);
}

static void steady_state_above_the_limit(void) {
  enum { BYTES = 300 * MIB };
  char *buffer = gpu_allocate(SIM_PLAIN, BYTES);
  for (int step = 0; step < 5; step++) {
    MPI_Request request;
    MPI_Irecv(buffer, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT(step > 0 || sim_pinned_bytes() == 0);
  }
  EXPECT(times_pinned() == 2);
}

/* The job may pin 3 MiB. */
static void runs_out(void) {
  int *buffer = count_up(SIM_PLAIN, 4 * INTS_IN_MIB, rank);
  int *receive = count_up(SIM_PLAIN, INTS_IN_MIB, -1);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  EXPECT(is_error(MPI_Isend(buffer, 4 * INTS_IN_MIB, MPI_INT, peer, 0, MPI_COMM_WORLD, &request),
                  MPI_ERR_NO_MEM));
  /* Nothing was sent, and idle memory of one size makes room for another. */
  for (int count = INTS_IN_MIB * 3 / 4; count <= INTS_IN_MIB; count += INTS_IN_MIB / 4) {
    EXPECT(exchange(buffer, receive, count, MPI_INT) == MPI_SUCCESS);
    EXPECT(counts_up(receive, count, peer));
  }
}

static void many_requests(void) {
  enum { COUNT = 10000 };
  static MPI_Request requests[2 * COUNT];
  int *send = count_up(SIM_PLAIN, COUNT, rank);
  int *receive = count_up(SIM_PLAIN, COUNT, -1);
  for (int i = 0; i < COUNT; i++)
    MPI_Irecv(receive + i, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[i]);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < COUNT; i++)
    MPI_Isend(send + i, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[COUNT + i]);
  for (int i = 2 * COUNT - 1; i >= 0; i--)
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  EXPECT(counts_up(receive, COUNT, peer));
  EXPECT(sim_pinned_bytes() <= (size_t)2 * MIB);
}

/* As Parthenon does: it frees each send's request, and receives after a probe. */
static void freed_sends_return_their_memory(void) {
  enum { COUNT = INTS_IN_MIB / 4 };
  int *send = count_up(SIM_PLAIN, COUNT, rank);
  int *receive = count_up(SIM_PLAIN, COUNT, -1);
  for (int step = 0; step < 100; step++) {
    MPI_Request request;
    MPI_Isend(send, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    for (int found = 0; !found;)
      MPI_Iprobe(peer, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(receive, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT(counts_up(receive, COUNT, peer));
  EXPECT(sim_pinned_bytes() <= (size_t)2 * MIB);
}

const scenario memory_cases[] = {{"steady-state", steady_state},
                                 {"idle-is-bounded", idle_memory_is_bounded},
                                 {"large-steady-state", steady_state_above_the_limit},
                                 {"runs-out", runs_out},
                                 {"many-requests", many_requests},
                                 {"freed-sends", freed_sends_return_their_memory},
                                 {0}};
