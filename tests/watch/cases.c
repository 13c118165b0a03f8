/* test_watch_cases CASE, on two ranks. The jobs judge what the watch prints. */
#include "gpu_memory.h"
#include "scenario.h"

#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BYTES = 1024 };

static int peer;
static char on_host[2][BYTES];

static void exchange(void *send, void *receive) {
  MPI_Sendrecv(send, BYTES, MPI_BYTE, peer, 0, receive, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

static void host_only(void) {
  exchange(on_host[0], on_host[1]);
  EXPECT(sim_context_count() == 0);
}

static void each_kind(void) {
  EXPECT(GPU(SetDevice)(2) == 0);
  char *plain = gpu_allocate(SIM_PLAIN, 4 * BYTES);
  for (int i = 0; i < 3; i++)
    exchange(plain, plain + BYTES);
  exchange(gpu_allocate(SIM_MANAGED, BYTES), on_host[0]);
  MPI_Bcast(gpu_allocate(SIM_POOL, BYTES), 5, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Alltoallv(on_host[0], (int[]){1, 1}, (int[]){0, 1}, MPI_INT, plain, (int[]){1, 1},
                (int[]){0, 9}, MPI_INT, MPI_COMM_WORLD);
  MPI_Request requests[2];
  MPI_Send_init(plain, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Recv_init(on_host[0], BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[1]);
  for (int i = 0; i < 7; i++) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  printf("%zu copies\n", sim_total(SIM_QUEUED_COPIES));
}

static void with_runup(void) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  EXPECT(!runup_has(RUNUP_CAP_DEVICE_MPI) && !runup_has(RUNUP_CAP_DEVICE_STAGING));
  exchange(on_host[0], on_host[1]);
  runup_finalize();
}

static jmp_buf after_the_error;

static void jump(MPI_Comm *comm, int *code, ...) { // NOLINT(readability-non-const-parameter)
  (void)comm, (void)code;
  longjmp(after_the_error, 1);
}

static void handler_jumps(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(jump, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  if (!setjmp(after_the_error))
    MPI_Send(on_host[0], 1, MPI_BYTE, 99, 0, MPI_COMM_WORLD);
  host_only();
}

/* ---- Crashes ---- */

static void sends_device_memory(void) {
  exchange(gpu_allocate(SIM_PLAIN, BYTES), on_host[0]);
}

static void receives_device_memory(void) {
  MPI_Request request;
  MPI_Irecv(gpu_allocate(SIM_PLAIN, BYTES), BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Send(on_host[0], BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static char *closed_page(void) {
  return mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void crashes_elsewhere(void) {
  sends_device_memory();
  *(volatile char *)closed_page() = 1;
}

static void aborts_elsewhere(void) {
  sends_device_memory();
  abort();
}

static void child_touches_the_device(void) {
  char *memory = gpu_allocate(SIM_PLAIN, BYTES);
  MPI_Bcast(memory, BYTES, MPI_BYTE, 0, MPI_COMM_SELF);
  if (fork() == 0)
    _exit(*(volatile char *)memory);
  int status = 0;
  EXPECT(wait(&status) > 0 && WIFSIGNALED(status));
}

static void faults_in_a_call(void) {
  MPI_Sendrecv(gpu_allocate(SIM_PLAIN, BYTES), 8, MPI_BYTE, 0, 0, closed_page(), 8, MPI_BYTE, 0, 0,
               MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void faults_and_then_crashes(void) {
  *(volatile char *)closed_page() = 1;
  sends_device_memory();
}

static void open_page(int number, siginfo_t *info, void *context) {
  (void)number, (void)context;
  if (sim_backing(info->si_addr) != info->si_addr)
    _exit(1);
  mprotect(info->si_addr, 4096, PROT_READ | PROT_WRITE);
}

/* ---- Races ---- */

static void change(void *byte) {
  ++*(char *)byte;
}

static void launch(char *byte, bool (*may_end)(void *)) {
  static GPU(Stream_t) stream;
  if (!stream)
    EXPECT(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)) == 0);
  EXPECT(sim_launch(stream, (sim_kernel){change, may_end, sim_backing(byte), 0}) == 0);
}

__attribute__((noinline)) static void send_from_here(char *send) {
  launch(send, NULL);
  EXPECT(MPI_Bcast(send, BYTES, MPI_BYTE, 0, MPI_COMM_SELF) == MPI_SUCCESS);
}

__attribute__((noinline)) static void and_from_here(char *send) {
  launch(send + 7, NULL);
  EXPECT(MPI_Bcast(send, 8, MPI_BYTE, 0, MPI_COMM_SELF) == MPI_SUCCESS);
}

static void two_sites(void) {
  char *send = gpu_allocate(SIM_PLAIN, BYTES);
  for (int i = 0; i < 3; i++) {
    send_from_here(send);
    and_from_here(send);
  }
}

/* Only the last of twelve buffers has a race. */
static void receives_come_first(void) {
  enum { NEIGHBOURS = 6 };
  char *memory = gpu_allocate(SIM_PLAIN, 2 * NEIGHBOURS * BYTES);
  MPI_Request requests[2 * NEIGHBOURS];
  for (int step = 0; step < 100; step++) {
    launch(memory + (((2 * NEIGHBOURS) - 1) * BYTES), NULL);
    for (int i = 0; i < NEIGHBOURS; i++)
      MPI_Irecv(memory + (i * BYTES), BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = NEIGHBOURS; i < 2 * NEIGHBOURS; i++)
      MPI_Isend(memory + (i * BYTES), BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(2 * NEIGHBOURS, requests, (MPI_Status[2 * NEIGHBOURS]){0});
  }
}

static void late_races(void) {
  char *memory = gpu_allocate(SIM_PLAIN, 2 * BYTES);
  MPI_Bcast(memory + BYTES, BYTES, MPI_BYTE, 0, MPI_COMM_SELF);
  for (int step = 0; step < 30; step++) {
    MPI_Request request;
    if (step >= 20)
      launch(memory, NULL);
    MPI_Irecv(memory, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Send(on_host[0], BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

static void last_of_a_start(void) {
  char *memory = gpu_allocate(SIM_PLAIN, 2 * BYTES);
  MPI_Request requests[2];
  launch(memory, NULL);
  MPI_Recv_init(memory + BYTES, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(memory, BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Startall(2, requests);
  MPI_Waitall(2, requests, (MPI_Status[2]){0});
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

static _Atomic bool has_message;

static bool awaits_the_message(void *unused) {
  (void)unused;
  return has_message;
}

static void kernel_awaits_messages(void) {
  char *memory = gpu_allocate(SIM_PLAIN, 3 * BYTES);
  launch(memory + (2 * BYTES), awaits_the_message);
  for (int i = 0; i < 100; i++)
    exchange(memory, memory + BYTES);
  has_message = true;
  EXPECT(GPU(DeviceSynchronize)() == 0);
}

int main(int argc, char **argv) {
  const scenario cases[] = {{"host-only", host_only},
                            {"each-kind", each_kind},
                            {"with-runup", with_runup},
                            {"send", sends_device_memory},
                            {"receive", receives_device_memory},
                            {"crashes-elsewhere", crashes_elsewhere},
                            {"aborts-elsewhere", aborts_elsewhere},
                            {"child-touches-the-device", child_touches_the_device},
                            {"mends-a-fault", faults_in_a_call},
                            {"mends-one-fault", faults_and_then_crashes},
                            {"handler-jumps", handler_jumps},
                            {"late-races", late_races},
                            {"two-sites", two_sites},
                            {"receives-come-first", receives_come_first},
                            {"last-of-a-start", last_of_a_start},
                            {"kernel-awaits-messages", kernel_awaits_messages},
                            {0}};
  if (strstr(argv[1], "mends"))
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO},
              NULL);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &peer);
  peer ^= 1;
  const scenario *found = cases;
  while (found->name && !same(found->name, argv[1]))
    found++;
  EXPECT(found->name);
  if (found->name)
    found->run();
  MPI_Finalize();
  return test_status();
}
