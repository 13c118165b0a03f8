/* Calls that fill only the start of their buffer. */
#include "cases.h"

enum { COUNT = 3000, FILLED = 1000, REST = COUNT - FILLED };

/* The first call leaves its numbers in the host memory that the second gets. */
static void gather_less_than_allowed(void) {
  for (int sent = 4; sent > 0; sent -= 3) {
    int *all = count_up(SIM_PLAIN, 8, -100);
    MPI_Gatherv(count_up(SIM_PLAIN, 4, 10 * rank), sent, MPI_INT, all, (int[]){4, 4}, (int[]){0, 4},
                MPI_INT, 0, MPI_COMM_WORLD);
    for (int from = 0; rank == 0 && from < 2; from++)
      EXPECT(counts_up(all + (4 * from), sent, 10 * from) &&
             counts_up(all + (4 * from) + sent, 4 - sent, -100 + (4 * from) + sent));
  }
}

static void managed_memory_gets_less(void) {
  for (int sent = 4; sent > 0; sent -= 3) {
    int *own = count_up(SIM_MANAGED, 4, -100);
    MPI_Scatterv(count_up(SIM_MANAGED, 4, 10), (int[]){sent, sent}, (int[]){0, 0}, MPI_INT, own, 4,
                 MPI_INT, 0, MPI_COMM_WORLD);
    EXPECT(counts_up(own, sent, 10) && counts_up(own + sent, 4 - sent, -100 + sent));
  }
}

/* MPICH allows this. */
static void unpack_too_little(void) {
  int *buffer = count_up(SIM_PLAIN, 4, 0);
  int position = 0;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Unpack((int[]){0, 1}, 2 * sizeof(int), &position, buffer, 4, MPI_INT, MPI_COMM_WORLD);
  EXPECT(GPU(DeviceSynchronize)() == 0 && counts_up(buffer, 4, 0));
}

static size_t copies_at_launch;

static bool staging_has_read(void *unused) {
  (void)unused;
  return sim_total(SIM_QUEUED_BYTES) >= copies_at_launch + (COUNT * sizeof(int));
}

static void write_the_rest(void *buffer) {
  int *numbers = sim_backing(buffer);
  for (int i = 0; i < REST; i++)
    numbers[FILLED + i] = 7000 + i;
}

/* A kernel writes the rest of this buffer after staging has read it. */
static int *buffer_with_a_kernel(sim_kind kind) {
  int *buffer = count_up(kind, COUNT, -9000);
  GPU(Stream_t) stream = NULL;
  EXPECT(GPU(DeviceSynchronize)() == 0);
  EXPECT(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)) == 0);
  copies_at_launch = sim_total(SIM_QUEUED_BYTES);
  EXPECT(sim_launch(stream, (sim_kernel){write_the_rest, staging_has_read, buffer, 0}) == 0);
  return buffer;
}

static void expect_both_parts(const int *buffer, int first) {
  EXPECT(counts_up(buffer, FILLED, first) && counts_up(buffer + FILLED, REST, 7000));
}

static void short_collectives_beside_a_kernel(void) {
  enum { HALF = FILLED / 2 };
  int numbers[FILLED];
  for (int i = 0; i < FILLED; i++)
    numbers[i] = i;
  /* The first block is the short one, and lies behind the other. */
  int *all = rank == 0 ? buffer_with_a_kernel(SIM_PLAIN) : NULL;
  MPI_Gatherv(numbers + (peer * HALF), HALF, MPI_INT, all, (int[]){COUNT - HALF, HALF},
              (int[]){HALF, 0}, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 0)
    expect_both_parts(all, 0);
  int *own = buffer_with_a_kernel(SIM_MANAGED);
  MPI_Scatterv(numbers, (int[]){FILLED, FILLED}, (int[]){0, 0}, MPI_INT, own, COUNT, MPI_INT, 0,
               MPI_COMM_WORLD);
  expect_both_parts(own, 0);
}

static void converted_read_is_polled(void) {
  char path[256];
  (void)snprintf(path, sizeof path, "%s/converted-%d", getenv("TMPDIR"), rank);
  MPI_File file;
  MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "external32", MPI_INFO_NULL);
  MPI_File_write_at(file, 0, count_up(SIM_PLAIN, 4, 5), 4, MPI_INT, MPI_STATUS_IGNORE);
  int *buffer = count_up(SIM_PLAIN, 4, -9);
  MPI_Request request;
  MPI_File_iread_at(file, 0, buffer, 4, MPI_INT, &request);
  for (int is_done = 0; !is_done;)
    MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(counts_up(buffer, 4, 5));
  MPI_File_close(&file);
}

static void read_past_the_end(void) {
#ifdef OPEN_MPI
  enum { WAYS = 2 }; /* the third hangs on host memory too */
#else
  enum { WAYS = 3 };
#endif
  char path[256];
  (void)snprintf(path, sizeof path, "%s/short-%d", getenv("TMPDIR"), rank);
  MPI_File file;
  MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  MPI_File_write_at(file, 0, count_up(SIM_PLAIN, FILLED, 5), FILLED, MPI_INT, MPI_STATUS_IGNORE);
  for (int way = 0; way < WAYS; way++) {
    int *buffer = buffer_with_a_kernel(SIM_PLAIN);
    if (way == 0) {
      MPI_File_read_at(file, 0, buffer, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    } else if (way == 1) {
      MPI_File_read_at_all(file, 0, buffer, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    } else {
      MPI_File_read_at_all_begin(file, 0, buffer, COUNT, MPI_INT);
      MPI_File_read_at_all_end(file, buffer, MPI_STATUS_IGNORE);
    }
    expect_both_parts(buffer, 5);
  }
  int *just_enough = count_up(SIM_MANAGED, FILLED, -1);
  EXPECT(MPI_File_read_at(file, 0, just_enough, COUNT, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  EXPECT(counts_up(just_enough, FILLED, 5));
  MPI_File_close(&file);
}

#if HAS_MPI_4_CALLS
static void short_nonblocking_exchange(void) {
  int *send = count_up(SIM_PLAIN, FILLED, rank);
  int *buffer = buffer_with_a_kernel(SIM_PLAIN);
  MPI_Request request;
  MPI_Isendrecv(send, FILLED, MPI_INT, peer, 0, buffer, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD,
                &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect_both_parts(buffer, peer);
}
#endif

const scenario partial_cases[] = {{"short-gatherv", gather_less_than_allowed},
                                  {"short-on-managed", managed_memory_gets_less},
                                  {"short-beside-kernel", short_collectives_beside_a_kernel},
                                  {"short-unpack", unpack_too_little},
                                  {"short-read", read_past_the_end},
                                  {"converted-read", converted_read_is_polled},
#if HAS_MPI_4_CALLS
                                  {"short-isendrecv", short_nonblocking_exchange},
#endif
                                  {0}};
