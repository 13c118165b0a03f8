/* Which calls are staged. The job's patterns judge the printed list. */
#include "cases.h"

enum { COUNT = 3000 };

/* The list is printed in one piece, so that no finding comes between its lines. */
static char ways[256];

static void print_ways(void) {
  if (rank == 0)
    puts(ways);
}

static void note_way(const char *name) {
  static size_t copies;
  (void)snprintf(ways + strlen(ways), sizeof ways - strlen(ways), "%s: %s,", name,
                 queued_copies() > copies ? "staged" : "direct");
  copies = queued_copies();
}

static int *ready_buffer(sim_kind kind, int first) {
  int *buffer = count_up(kind, COUNT, first);
  EXPECT(GPU(DeviceSynchronize)() == 0);
  return buffer;
}

static void send_message(void) {
  int *receive = ready_buffer(SIM_PLAIN, -1);
  exchange(ready_buffer(SIM_PLAIN, rank), receive, COUNT, MPI_INT);
  EXPECT(counts_up(receive, COUNT, peer));
  note_way("message");
}

static void message(void) {
  send_message();
  print_ways();
}

static void host_rank_makes_no_context(void) {
  EXPECT(sim_context_count() == (getenv("RUNUP_GPU") ? 0 : 1));
}

static void each_kind(void) {
  send_message();
  int *own = ready_buffer(SIM_PLAIN, rank);
  int *result = ready_buffer(SIM_PLAIN, -1);
  const int *seen = sim_backing(result);
  MPI_Allreduce((unsigned *)own, (unsigned *)result, COUNT, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
  EXPECT(seen[0] == 1 && seen[COUNT - 1] == 2 * COUNT - 1);
  note_way("allreduce");

  MPI_Request request;
  MPI_Iallreduce((unsigned *)own, (unsigned *)result, COUNT, MPI_UNSIGNED, MPI_MAX, MPI_COMM_WORLD,
                 &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(counts_up(result, COUNT, 1));
  note_way("iallreduce");

  MPI_Bcast(own, COUNT, MPI_INT, 0, MPI_COMM_WORLD);
  EXPECT(counts_up(own, COUNT, 0));
  note_way("bcast");

  exchange(ready_buffer(SIM_POOL, rank), result, COUNT, MPI_INT);
  EXPECT(counts_up(result, COUNT, peer));
  note_way("pool");
  print_ways();
}

static void send_from(const char *name, sim_kind kind) {
  int *receive = ready_buffer(kind, -1);
  exchange(ready_buffer(kind, rank), receive, COUNT, MPI_INT);
  EXPECT(counts_up(receive, COUNT, peer));
  note_way(name);
}

static void each_memory(void) {
  int own = sim_current_device();
  send_from("managed", SIM_MANAGED);
  send_from("offload", SIM_OFFLOAD);
  EXPECT(GPU(SetDevice)(3) == 0);
  send_from("other device", SIM_PLAIN);
  EXPECT(GPU(SetDevice)(own) == 0);
  send_from("own device", SIM_PLAIN);
#if !RUNUP_HAVE_LEVEL_ZERO
  send_from("mapped", SIM_MAPPED);
  EXPECT(GPU(DeviceReset)() == 0);
  send_from("after a reset", SIM_PLAIN);
  runup_speed speed = RUNUP_SPEED_INIT;
  EXPECT(runup_measure(RUNUP_ROUTE_ON_NODE, &speed) == RUNUP_OK);
  send_from("after measuring", SIM_PLAIN);
  EXPECT(runup_check(NULL) == RUNUP_OK);
  send_from("after a check", SIM_PLAIN);
#endif
  print_ways();
}

/* The other job could be on another node, and the check had no route between nodes. */
static void after_joining_another_job(void) {
  send_from("before", SIM_PLAIN);
  MPI_Comm joined = MPI_COMM_NULL;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  EXPECT(MPI_Comm_accept("", MPI_INFO_NULL, -7, MPI_COMM_WORLD, &joined) != MPI_SUCCESS);
  send_from("after", SIM_PLAIN);
  print_ways();
}

/* Open MPI 5 crashes on this by itself. */
static void from_host_to_itself(void) {
  static int numbers[COUNT];
  for (int source = 0; source < 2; source++) {
    for (int i = 0; i < COUNT; i++)
      numbers[i] = source + i;
    int *receive = ready_buffer(SIM_PLAIN, -1);
    MPI_Sendrecv(numbers, COUNT, MPI_INT, rank, 0, receive, COUNT, MPI_INT,
                 source ? MPI_ANY_SOURCE : rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT(counts_up(receive, COUNT, source));
  }
}

/* If only the send were staged, this would be the message above. */
static void to_itself_from_any(void) {
  int *receive = ready_buffer(SIM_PLAIN, -1);
  MPI_Request request;
  MPI_Irecv(receive, COUNT, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
  MPI_Send(ready_buffer(SIM_PLAIN, 7), COUNT, MPI_INT, rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(counts_up(receive, COUNT, 7));
}

static void one_query_for_each_buffer(void) {
  int *send = ready_buffer(SIM_PLAIN, rank);
  int *receive = ready_buffer(SIM_PLAIN, -1);
  int on_host[2] = {0};
  size_t before = sim_total(SIM_POINTER_QUERIES);
  MPI_Request requests[4];
  MPI_Recv_init(receive, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Recv_init(&on_host[1], 1, MPI_INT, peer, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Send_init(send, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Send_init(&on_host[0], 1, MPI_INT, peer, 1, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, (MPI_Status[4]){0});
  for (int i = 0; i < 4; i++)
    MPI_Request_free(&requests[i]);
  MPI_Barrier(MPI_COMM_WORLD);
  /* HIP needs two calls for the answer. */
  EXPECT(sim_total(SIM_POINTER_QUERIES) - before == (RUNUP_HAVE_HIP ? 8 : 4));
  EXPECT(queued_copies() == 0 && sim_count("register", SIM_ANY_DEVICE) == 0);
}

static void window(void) {
  MPI_Win made = MPI_WIN_NULL;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int code =
      MPI_Win_create(ready_buffer(SIM_PLAIN, 0), COUNT, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &made);
  printf("window: %s\n", is_error(code, MPI_ERR_BUFFER) ? "refused" : "passed on");
  if (code == MPI_SUCCESS)
    MPI_Win_free(&made);
}

/* The target is no rank, so MPI does not touch the memory. */
static void one_sided_call(bool accumulates) {
  int cell = 0;
  MPI_Win made;
  MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &made);
  int *buffer = ready_buffer(SIM_PLAIN, 0);
  MPI_Aint address = 0;
  MPI_Get_address(buffer, &address);
  MPI_Datatype type;
  MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Win_fence(0, made);
  if (accumulates)
    MPI_Accumulate(buffer, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, MPI_SUM, made);
  else
    MPI_Put(MPI_BOTTOM, 1, type, MPI_PROC_NULL, 0, 1, MPI_INT, made);
  MPI_Win_fence(0, made);
  MPI_Type_free(&type);
  MPI_Win_free(&made);
}

static void put_from(sim_kind kind) {
  int *cell = NULL;
  MPI_Win made;
  MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&cell, &made);
  MPI_Win_set_errhandler(made, MPI_ERRORS_RETURN);
  MPI_Win_fence(0, made);
  int *buffer = ready_buffer(kind, 5);
  EXPECT(MPI_Put(buffer, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, made) == MPI_SUCCESS);
  int code = MPI_Put(buffer, 1, MPI_INT, peer, 0, 1, MPI_INT, made);
  MPI_Win_fence(0, made);
  EXPECT(kind == SIM_MANAGED ? code == MPI_SUCCESS && *cell == 5 : is_error(code, MPI_ERR_BUFFER));
  MPI_Win_free(&made);
}

static void put_on_a_plain_mpi(void) {
  put_from(SIM_PLAIN);
  put_from(SIM_POOL);
  put_from(SIM_MANAGED);
}

static void put_from_bottom(void) {
  one_sided_call(false);
}

static void accumulate(void) {
  one_sided_call(true);
}

const scenario choice_cases[] = {{"message", message},
                                 {"each-kind", each_kind},
                                 {"from-host-to-itself", from_host_to_itself},
                                 {"one-query", one_query_for_each_buffer},
                                 {"to-itself-from-any", to_itself_from_any},
                                 {"no-context", host_rank_makes_no_context},
                                 {"each-memory", each_memory},
                                 {"other-job", after_joining_another_job},
                                 {"window", window},
                                 {"put", put_on_a_plain_mpi},
                                 {"put-from-bottom", put_from_bottom},
                                 {"accumulate", accumulate},
                                 {0}};
