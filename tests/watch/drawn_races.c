/* test_watch_drawn racy|clean CASES [ordered]. Each case launches a kernel and then makes one call
 * with a device buffer. In a racy case the kernel changes the buffer's data, and nothing has
 * waited. `ordered` says that the transfers follow the legacy stream, so that a kernel there is no
 * race. */
#include "gpu_memory.h"
#include "scenario.h"

#include <mpi.h>

enum { INTS = 4096, MOST_BLOCKS = 20, CALLS = 11 };

static int draw(int choices) {
  static unsigned long long state = 1;
  state = (state * 6364136223846793005ULL) + 1442695040888963407ULL;
  return (int)((state >> 33) % (unsigned)choices);
}

typedef struct buffer {
  int *start;
  int blocks, length, stride, count;
  MPI_Datatype type;
} buffer;

static buffer draw_buffer(int *memory, bool has_gaps) {
  buffer made = {memory + 1 + draw(INTS / 2), 1, 1 + draw(40), .type = MPI_INT};
  made.count = made.length;
  if (!has_gaps)
    return made;
  made = (buffer){made.start, 2 + draw(MOST_BLOCKS), made.length, made.length + 1 + draw(9), 1,
                  MPI_INT};
  MPI_Type_vector(made.blocks, made.length, made.stride, MPI_INT, &made.type);
  MPI_Type_commit(&made.type);
  return made;
}

static int *draw_data(const buffer *own) {
  return own->start + (draw(own->blocks) * own->stride) + draw(own->length);
}

/* Just before the buffer, or just after one of its blocks. */
static int *draw_neighbour(const buffer *own) {
  return draw(3) == 0 ? own->start - 1
                      : own->start + (draw(own->blocks) * own->stride) + own->length;
}

static void change_one_byte(void *number) {
  ((unsigned char *)number)[draw(sizeof(int))]++;
}

static GPU(Stream_t) draw_stream(void) {
  static GPU(Stream_t) streams[3];
  if (!streams[0]) {
    (void)GPU(StreamCreate)(&streams[0]);
    (void)GPU(StreamCreateWithFlags)(&streams[1], GPU(StreamNonBlocking));
#if !RUNUP_HAVE_LEVEL_ZERO
    streams[2] = GPU(StreamPerThread);
#endif
  }
  return streams[draw(RUNUP_HAVE_LEVEL_ZERO ? 2 : 3)];
}

static bool is_ordered;

static void launch(const buffer *own, bool is_racy) {
  enum { BESIDE, CHANGES_NOTHING, IS_AWAITED, ON_LEGACY_STREAM, EXCUSES };
  int excuse = is_racy ? EXCUSES : draw(is_ordered ? EXCUSES : ON_LEGACY_STREAM);
  bool is_legacy =
      excuse == ON_LEGACY_STREAM || (!is_ordered && !RUNUP_HAVE_LEVEL_ZERO && draw(4) == 0);
  GPU(Stream_t) stream = is_legacy ? NULL : draw_stream();
  int *target = excuse == BESIDE ? draw_neighbour(own) : draw_data(own);
  sim_kernel kernel = {excuse == CHANGES_NOTHING ? NULL : change_one_byte,
                       .context = sim_backing(target)};
  EXPECT(sim_launch(stream, kernel) == 0);
  if (excuse == IS_AWAITED)
    EXPECT(GPU(StreamSynchronize)(stream) == 0);
}

/* The other end is host memory of the same rank. */
static void transfer(int call, const buffer *own, bool is_racy) {
  static int host[INTS];
  int ints = own->blocks * own->length;
  MPI_Comm self = MPI_COMM_SELF;
  MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  if (call == 0)
    MPI_Send_init(own->start, own->count, own->type, 0, 0, self, &requests[1]);
  if (call <= 2)
    MPI_Recv_init(host, ints, MPI_INT, 0, 0, self, &requests[0]);
  if (call == 1 || call == 2)
    MPI_Start(&requests[0]);
  launch(own, is_racy);
  if (call == 0)
    MPI_Startall(2, requests);
  else if (call == 1)
    MPI_Send(own->start, own->count, own->type, 0, 0, self);
  else if (call == 2)
    MPI_Isend(own->start, own->count, own->type, 0, 0, self, &requests[1]);
  else if (call == 3)
    MPI_Irecv(own->start, own->count, own->type, 0, 0, self, &requests[0]);
  else if (call == 4)
    MPI_Sendrecv(host, ints, MPI_INT, 0, 0, own->start, own->count, own->type, 0, 0, self,
                 MPI_STATUS_IGNORE);
  else if (call == 5)
    MPI_Ibcast(own->start, own->count, own->type, 0, self, &requests[0]);
  else if (call == 6)
    MPI_Gatherv(host, ints, MPI_INT, own->start, &own->count, &(int){0}, own->type, 0, self);
  else if (call == 7)
    MPI_Pack(own->start, own->count, own->type, host, sizeof host, &(int){0}, self);
  else if (call == 8)
    MPI_Allgather(own->start, own->count, own->type, host, ints, MPI_INT, self);
  else if (call == 9) // NOLINTNEXTLINE(performance-no-int-to-ptr)
    MPI_Allreduce(MPI_IN_PLACE, own->start, ints, MPI_INT, MPI_SUM, self);
  else
    MPI_Unpack(own->start, 4 * INTS / 3, &(int){0}, host, ints, MPI_INT, self);
  if (call == 3)
    MPI_Send(host, ints, MPI_INT, 0, 0, self);
  MPI_Waitall(2, requests, (MPI_Status[2]){0});
  for (int i = 0; i < 2; i++)
    if (requests[i] != MPI_REQUEST_NULL)
      MPI_Request_free(&requests[i]);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  is_ordered = argc > 3 && !RUNUP_HAVE_LEVEL_ZERO;
  const sim_kind kinds[] = {SIM_PLAIN, SIM_POOL, SIM_MANAGED};
  int *memory[3];
  for (int kind = 0; kind < 3; kind++)
    memory[kind] = gpu_allocate(kinds[kind], INTS * sizeof(int));
  for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
    int call = draw(CALLS);
    buffer own = draw_buffer(memory[draw(3)], call < 9 && draw(2));
    transfer(call, &own, same(argv[1], "racy"));
    EXPECT(GPU(DeviceSynchronize)() == 0);
    if (own.type != MPI_INT)
      MPI_Type_free(&own.type);
  }
  MPI_Finalize();
  return test_status();
}
