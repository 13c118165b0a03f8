/* The pool of pinned memory. */
#include "cases.h"

#include <sys/resource.h>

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
static void growing_size(void) {
  enum { LARGEST_MIB = 64 };
  char *buffer = gpu_allocate(SIM_PLAIN, (size_t)LARGEST_MIB * MIB);
  for (int mib = 1; mib <= LARGEST_MIB; mib++) {
    MPI_Request request;
    MPI_Irecv(buffer, mib * MIB, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    EXPECT(sim_pinned_bytes() < (size_t)4 * mib * MIB);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

static void large_steady_state(void) {
  enum { BYTES = 300 * MIB };
  char *buffer = gpu_allocate(SIM_PLAIN, BYTES);
  for (int step = 0; step < 5; step++) {
    MPI_Request request;
    MPI_Irecv(buffer, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  EXPECT(times_pinned() == 1);
}

static void fields_of_many_sizes(void) {
  char *field = gpu_allocate(SIM_PLAIN, (size_t)46 * MIB);
  int after_first_step = 0;
  for (int step = 0; step < 3; step++) {
    for (int i = 0; i < 12; i++) {
      MPI_Request request;
      MPI_Send_init(field, (16 * MIB) + (30 * MIB / 11 * i), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                    &request);
      MPI_Request_free(&request);
    }
    after_first_step = step == 0 ? times_pinned() : after_first_step;
  }
  EXPECT(after_first_step == 3 && times_pinned() == 3);
}

static long resident_mib(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

/* The job may pin 512 MiB. The simulated GPU pins without touching the pages. */
static void runs_out(void) {
  enum { RECEIVES = 40, COUNT = 32 * INTS_IN_MIB };
  int *buffer = gpu_allocate(SIM_PLAIN, (size_t)RECEIVES * COUNT * sizeof(int));
  int *send = count_up(SIM_PLAIN, RECEIVES, 7);
  MPI_Request requests[RECEIVES];
  long resident = resident_mib();
  for (int i = 0; i < RECEIVES; i++)
    MPI_Irecv(buffer + ((size_t)i * COUNT), COUNT, MPI_INT, peer, i, MPI_COMM_WORLD, &requests[i]);
  for (int i = 0; i < RECEIVES; i++)
    MPI_Send(send + i, 1, MPI_INT, peer, i, MPI_COMM_WORLD);
  for (int i = 0; i < RECEIVES; i++) {
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    EXPECT(counts_up(buffer + ((size_t)i * COUNT), 1, 7 + i));
  }
  EXPECT(resident_mib() - resident < 512);

  /* Idle memory of a larger size is better than memory that is not pinned. */
  size_t pageable = sim_total(SIM_PAGEABLE_COPIES);
  exchange(send, buffer, RECEIVES, MPI_INT);
  EXPECT(counts_up(buffer, RECEIVES, 7) && sim_total(SIM_PAGEABLE_COPIES) == pageable);
}

static void never_started(void) {
  enum { REQUESTS = 100, COUNT = 64 * INTS_IN_MIB };
  int *send = count_up(SIM_PLAIN, COUNT, rank);
  MPI_Request requests[REQUESTS];
  for (int i = 0; i < REQUESTS; i++)
    MPI_Send_init(send, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[i]);
  EXPECT(sim_pinned_bytes() <= (size_t)1024 * MIB && queued_copies() == 0);
  int *receive = gpu_allocate(SIM_PLAIN, COUNT * sizeof(int));
  MPI_Start(&requests[REQUESTS - 1]);
  MPI_Recv(receive, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&requests[REQUESTS - 1], MPI_STATUS_IGNORE);
  EXPECT(counts_up(receive, COUNT, peer));
  for (int i = 0; i < REQUESTS; i++)
    MPI_Request_free(&requests[i]);
}

static void small_after_large(void) {
  enum { BYTES = 300 * MIB, LARGE = 3, SMALL = 20 };
  char *buffer = gpu_allocate(SIM_PLAIN, BYTES);
  MPI_Request requests[LARGE + SMALL];
  size_t pageable = sim_total(SIM_PAGEABLE_COPIES);
  for (int i = 0; i < LARGE + SMALL; i++)
    MPI_Irecv(buffer + (i * 4096), i < LARGE ? 260 * MIB : 4096, MPI_BYTE, peer, i, MPI_COMM_WORLD,
              &requests[i]);
  for (int i = LARGE; i < LARGE + SMALL; i++)
    MPI_Send(&rank, sizeof rank, MPI_BYTE, peer, i, MPI_COMM_WORLD);
  for (int i = 0; i < LARGE; i++)
    MPI_Cancel(&requests[i]);
  MPI_Waitall(LARGE + SMALL, requests, (MPI_Status[LARGE + SMALL]){0});
  EXPECT(sim_total(SIM_QUEUED_BYTES) == SMALL * sizeof rank &&
         sim_total(SIM_PAGEABLE_COPIES) == pageable);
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
                                 {"growing-size", growing_size},
                                 {"large-steady-state", large_steady_state},
                                 {"many-sizes", fields_of_many_sizes},
                                 {"runs-out", runs_out},
                                 {"large-then-small", small_after_large},
                                 {"never-started", never_started},
                                 {"many-requests", many_requests},
                                 {"freed-sends", freed_sends_return_their_memory},
                                 {0}};
