/* Staging leaves the program's memory, devices, threads and requests as they were. */
#include "cases.h"

#include <pthread.h>

enum { COUNT = 5000, THREADS = 4, ROUNDS = 50 };

static void host_memory_passes(void) {
  static int receive[COUNT];
  int *send = count_up(SIM_PINNED, COUNT, rank);
  exchange(send, receive, COUNT, MPI_INT);
  EXPECT(counts_up(receive, COUNT, peer));
  EXPECT(queued_copies() == 0 && sim_count("register", SIM_ANY_DEVICE) == 0);
}

/* The job's MPI would find old bytes at the buffer's address. */
static void managed_memory_is_staged(void) {
  int *receive = count_up(SIM_MANAGED, COUNT, -1);
  exchange(count_up(SIM_MANAGED, COUNT, rank), receive, COUNT, MPI_INT);
  EXPECT(counts_up(receive, COUNT, peer));
}

/* The simulated HIP ends a process that has asked it about this memory. */
static void offload_memory(void) {
  EXPECT(GPU(SetDevice)(2 + rank) == 0);
  int *receive = count_up(SIM_OFFLOAD, COUNT, -1);
  exchange(count_up(SIM_OFFLOAD, COUNT, rank), receive, COUNT, MPI_INT);
  EXPECT(counts_up(receive, COUNT, peer));
  EXPECT(sim_count("stream", SIM_ANY_DEVICE) == sim_count("stream", 2 + rank));
}

static void *allocate_like_offload(size_t bytes, void *context) {
  (void)context;
  return gpu_allocate(SIM_OFFLOAD, bytes);
}

static void release_like_offload(void *memory, void *context) {
  (void)context;
  EXPECT(sim_free(memory, SIM_OFFLOAD) == 0);
}

static void offload_memory_in_the_check(void) {
  runup_allocator allocator = RUNUP_ALLOCATOR_INIT;
  allocator.allocate = allocate_like_offload;
  allocator.release = release_like_offload;
  runup_check_options options = RUNUP_CHECK_OPTIONS_INIT;
  options.allocator = &allocator;
  size_t queries = sim_total(SIM_POINTER_QUERIES);
  EXPECT(runup_check(&options) == RUNUP_OK && runup_has(RUNUP_CAP_DEVICE_MPI));
  EXPECT(sim_total(SIM_POINTER_QUERIES) == queries);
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

static int wait_for_inner(void *request, MPI_Status *status) {
  return MPI_Wait(request, status);
}

/* Open MPI's Fortran bindings call this name. */
static int wait_like_fortran(void *request, MPI_Status *status) {
  return PMPI_Wait(request, status);
}

static int free_nothing(void *request) {
  (void)request;
  return MPI_SUCCESS;
}

static int cancel_nothing(void *request, int is_complete) {
  (void)request, (void)is_complete;
  return MPI_SUCCESS;
}

static void finish_a_receive_in(MPI_Grequest_query_function *callback) {
  int *receive = count_up(SIM_PLAIN, 8, -1);
  MPI_Request inner;
  MPI_Request outer;
  MPI_Irecv(receive, 8, MPI_INT, peer, 0, MPI_COMM_WORLD, &inner);
  MPI_Send(count_up(SIM_PLAIN, 8, rank), 8, MPI_INT, peer, 0, MPI_COMM_WORLD);
  MPI_Grequest_start(callback, free_nothing, cancel_nothing, &inner, &outer);
  MPI_Grequest_complete(outer);
  MPI_Wait(&outer, MPI_STATUS_IGNORE);
  EXPECT(counts_up(receive, 8, peer));
}

static void callback_finishes_a_receive(void) {
  finish_a_receive_in(wait_for_inner);
  finish_a_receive_in(wait_like_fortran);
}

#if HAS_MPI_4_CALLS
static void *open_sessions(void *unused) {
  for (int i = 0; i < ROUNDS; i++) {
    MPI_Session session;
    EXPECT(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session) == MPI_SUCCESS);
    EXPECT(MPI_Session_finalize(&session) == MPI_SUCCESS);
  }
  return unused;
}

/* The end of a session must not end the world's freed receive either. */
static void session_in_a_thread(void) {
  work own = {count_up(SIM_PLAIN, COUNT, rank * COUNT), count_up(SIM_PLAIN, COUNT, -1), 0, true};
  int *freed = count_up(SIM_PLAIN, 1, -1);
  MPI_Request request;
  MPI_Irecv(freed, 1, MPI_INT, peer, 1, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
  pthread_t thread;
  pthread_create(&thread, NULL, open_sessions, NULL);
  exchange_often(&own);
  pthread_join(thread, NULL);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Ssend(&rank, 1, MPI_INT, peer, 1, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT(own.is_right && counts_up(freed, 1, peer));
}
#endif

static void attached_device_memory(void) {
  enum { BYTES = (COUNT * sizeof(int)) + MPI_BSEND_OVERHEAD };
  for (int round = 0; round < 2; round++) {
    void *room = gpu_allocate(round ? SIM_MANAGED : SIM_PLAIN, BYTES);
    int *receive = count_up(SIM_PLAIN, COUNT, -1);
    EXPECT(MPI_Buffer_attach(room, BYTES) == MPI_SUCCESS);
    MPI_Bsend(count_up(SIM_PLAIN, COUNT, rank), COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD);
    MPI_Recv(receive, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    void *detached = NULL;
    int bytes = 0;
    MPI_Buffer_detach((void *)&detached, &bytes);
    EXPECT(counts_up(receive, COUNT, peer) && detached == room && bytes == BYTES);
  }
}

#if HAS_MPI_4_CALLS
static void filled_before_the_request(void) {
  for (int is_managed = 0; is_managed < 2; is_managed++) {
    int *all = count_up(is_managed ? SIM_MANAGED : SIM_PLAIN, 2 * 8, -100);
    MPI_Request request;
    MPI_Gather_init(count_up(SIM_PLAIN, 8, 1 + (8 * rank)), 8, MPI_INT, all, 8, MPI_INT, 0,
                    MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT(rank != 0 || counts_up(all, 2 * 8, 1));
    MPI_Request_free(&request);
  }
}
#endif

const scenario guest_cases[] = {{"host-memory", host_memory_passes},
                                {"managed-memory", managed_memory_is_staged},
                                {"offload-memory", offload_memory},
                                {"offload-in-the-check", offload_memory_in_the_check},
                                {"earlier-copies", sees_earlier_copies},
                                {"two-devices", buffers_on_two_devices},
                                {"threads", threads},
                                {"callback-waits", callback_finishes_a_receive},
                                {"attach", attached_device_memory},
#if HAS_MPI_4_CALLS
                                {"filled-before-init", filled_before_the_request},
                                {"session-in-a-thread", session_in_a_thread},
#endif
                                {0}};
