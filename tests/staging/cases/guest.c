/* Staging leaves the program's memory, devices, threads and requests as they were. */
#include "cases.h"

#include <pthread.h>
#include <setjmp.h>

enum { COUNT = 5000, THREADS = 4, ROUNDS = 50 };

static void host_and_managed_pass(void) {
  int *send = count_up(SIM_MANAGED, COUNT, rank);
  static int receive[COUNT];
  EXPECT(GPU(DeviceSynchronize)() == 0);
  exchange(send, receive, COUNT, MPI_INT);
  EXPECT(counts_up(receive, COUNT, peer));
  EXPECT(queued_copies() == 0 && sim_count("register", SIM_ANY_DEVICE) == 0);
}

static void sees_earlier_copies(void) {
  int *send = count_up(SIM_PLAIN, COUNT, rank);
  int *receive = count_up(SIM_PLAIN, COUNT, -1);
  EXPECT(GPU(Memset)(receive, 0, COUNT * sizeof(int)) == 0);
  EXPECT(!counts_up(send, COUNT, rank));
  exchange(send, receive, COUNT, MPI_INT);
  EXPECT(counts_up(receive, COUNT, peer));
  EXPECT(GPU(DeviceSynchronize)() == 0 && counts_up(receive, COUNT, peer));
}

static void buffers_on_two_devices(void) {
  int own = sim_current_device();
  int *send = count_up(SIM_PLAIN, COUNT, rank);
  EXPECT(GPU(SetDevice)(3) == 0);
  int *receive = count_up(SIM_PLAIN, COUNT, -1);
  EXPECT(GPU(SetDevice)(own) == 0);
  exchange(send, receive, COUNT, MPI_INT);
  EXPECT(counts_up(receive, COUNT, peer));
  EXPECT(sim_current_device() == own && sim_context_count() == 2);
}

typedef struct work {
  int *send, *receive;
  int tag;
  bool is_right;
} work;

/* The thread never chooses a device. */
static void *exchange_often(void *context) {
  work *own = context;
  MPI_Datatype type;
  MPI_Type_contiguous(1, MPI_INT, &type);
  MPI_Type_commit(&type);
  for (int round = 0; round < ROUNDS; round++) {
    MPI_Request requests[2];
    int count = 1 + (round * 97 + own->tag) % (COUNT - ROUNDS);
    MPI_Irecv(own->receive, count, type, peer, own->tag, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(own->send + round, count, MPI_INT, peer, own->tag, MPI_COMM_WORLD, &requests[1]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    own->is_right &= counts_up(own->receive, count, (own->tag * 2 + peer) * COUNT + round);
  }
  MPI_Type_free(&type);
  return NULL;
}

static void threads(void) {
  pthread_t ids[THREADS];
  work all[THREADS];
  for (int i = 0; i < THREADS; i++)
    all[i] = (work){count_up(SIM_PLAIN, COUNT, (i * 2 + rank) * COUNT),
                    count_up(SIM_PLAIN, COUNT, -1), i, true};
  for (int i = 0; i < THREADS; i++)
    pthread_create(&ids[i], NULL, exchange_often, &all[i]);
  for (int i = 0; i < THREADS; i++) {
    pthread_join(ids[i], NULL);
    EXPECT(all[i].is_right);
  }
  if (RUNUP_HAVE_LEVEL_ZERO) /* it pins memory for all devices at once */
    return;
  EXPECT(sim_count("register", rank) == sim_count("register", SIM_ANY_DEVICE));
  /* Under HIP, giving a thread its device 0 back costs nothing, but the simulator counts it. */
  EXPECT(RUNUP_HAVE_HIP || (sim_context_count() == 1 && sim_has_context(rank)));
}

static void too_long_a_message(void) {
  int *buffer = count_up(SIM_PLAIN, 8, rank * 100);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (rank == 0) {
    MPI_Send(buffer, 8, MPI_INT, peer, 0, MPI_COMM_WORLD);
    return;
  }
  EXPECT(is_error(MPI_Recv(buffer, 4, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                  MPI_ERR_TRUNCATE));
  EXPECT(counts_up(buffer + 4, 4, 104));
}

static void past_the_allocation(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  EXPECT(MPI_Send(count_up(SIM_PLAIN, 8, 0), 9, MPI_INT, peer, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
}

static jmp_buf after_error;

static void jump_out(MPI_Comm *comm, int *code, ...) {
  (void)comm, (void)code;
  longjmp(after_error, 1);
}

static void handler_does_not_return(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(jump_out, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  if (!setjmp(after_error)) {
    MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    abort();
  }
  sees_earlier_copies();
}

static int wait_for_inner(void *request, MPI_Status *status) {
  return MPI_Wait(request, status);
}

static int free_nothing(void *request) {
  (void)request;
  return MPI_SUCCESS;
}

static int cancel_nothing(void *request, int is_complete) {
  (void)request, (void)is_complete;
  return MPI_SUCCESS;
}

static void callback_finishes_a_receive(void) {
  int *receive = count_up(SIM_PLAIN, 8, -1);
  MPI_Request inner;
  MPI_Request outer;
  MPI_Irecv(receive, 8, MPI_INT, peer, 0, MPI_COMM_WORLD, &inner);
  MPI_Send(count_up(SIM_PLAIN, 8, rank), 8, MPI_INT, peer, 0, MPI_COMM_WORLD);
  MPI_Grequest_start(wait_for_inner, free_nothing, cancel_nothing, &inner, &outer);
  MPI_Grequest_complete(outer);
  MPI_Wait(&outer, MPI_STATUS_IGNORE);
  EXPECT(counts_up(receive, 8, peer));
}

const scenario guest_cases[] = {{"host-and-managed", host_and_managed_pass},
                                {"earlier-copies", sees_earlier_copies},
                                {"two-devices", buffers_on_two_devices},
                                {"threads", threads},
                                {"too-long", too_long_a_message},
                                {"past-the-allocation", past_the_allocation},
                                {"handler-jumps", handler_does_not_return},
                                {"callback-waits", callback_finishes_a_receive},
                                {0}};
