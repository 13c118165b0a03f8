/* A small GPU + MPI code. With WITH_RUNUP it calls runup; without, it starts as codes do by hand.
 * Each rank prints one line, which compare.py judges. These variables steer a rank:
 *
 *   WORK_RANK          its world rank, which a run without MPI cannot ask for
 *   WORK_MPI           aware (MPI carries device memory), plain, or none (MPI is not started)
 *   WORK_LEVEL         the thread level, from 0 for single to 3 for multiple
 *   WORK_PART          MPI comes first, and the rank works in this part of the world: a colour,
 *                      `world`, or `outside` for a rank that uses neither runup nor a GPU
 *   WORK_LATE_MS       where MPI comes first, the rank pauses this long after MPI_Init
 *   WORK_STAYS_MS      it keeps its device this long after its work
 *   WORK_ON_HOST       it uses no GPU
 *   WORK_CHOICE        how it chooses its device after MPI_Init; see choose_device
 *   WORK_FAULTS        a second thread handles faults of its own throughout, as a JVM does
 *   WORK_SMALL_STACK   it runs on a thread with a small stack, and measures how much it uses
 *   WORK_LAUNCHED      when the launcher started it, in microseconds since 1970 */
#include "sim.h"

#include <cuda_runtime_api.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#ifdef WITH_RUNUP
#include <runup/runup_mpi.h>
#endif

enum { VALUES = 8192, PAGE = 4096, SMALL_STACK = 256 * 1024, PAINT = 0xA5 };

static const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                             MPI_THREAD_MULTIPLE};

typedef struct {
  MPI_Comm comm; /* the ranks that work together; MPI_COMM_NULL without MPI */
  bool on_gpu, all_on_gpu;
  bool direct; /* device memory is handed to MPI */
  int level, device;
  unsigned tokens, sum;
  double seconds; /* from the launch until the work could begin */
} rank_state;

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition))

static void give_up(const char *condition) {
  (void)fprintf(stderr, "work: expected %s\n", condition);
  _exit(EXIT_FAILURE);
}

static bool is(const char *variable, const char *word) {
  const char *value = getenv(variable);
  return value && strcmp(value, word) == 0;
}

static long number(const char *variable) {
  const char *value = getenv(variable);
  return value ? strtol(value, NULL, 10) : 0;
}

/* ---- Starting, by hand and with runup ---- */

static void start_mpi(void) {
  int granted = 0;
  if (number("WORK_LEVEL") == 0)
    MPI_Init(NULL, NULL);
  else
    MPI_Init_thread(NULL, NULL, levels[number("WORK_LEVEL")], &granted);
}

/* -1 if the launcher gives none. */
static int launchers_local_rank(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                      "FLUX_TASK_LOCAL_ID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (getenv(names[i]))
      return (int)number(names[i]);
  return -1;
}

static int local_rank_in(MPI_Comm comm) {
  MPI_Comm node;
  int rank = 0;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  return rank;
}

/* By default it takes the local rank modulo the count. With "none" this is not called. */
static void choose_device(int local_rank) {
  if (is("WORK_CHOICE", "mask"))
    setenv("CUDA_VISIBLE_DEVICES",
           (char[]){(char)('0' + (local_rank % number("SIM_DEVICES"))), '\0'}, 1);
  int count = 0;
  REQUIRE(cudaGetDeviceCount(&count) == cudaSuccess);
  int device = is("WORK_CHOICE", "local-rank")   ? local_rank
               : is("WORK_CHOICE", "world-rank") ? (int)number("WORK_RANK") % count
               : is("WORK_CHOICE", "mask")       ? 0
                                                 : local_rank % count;
  REQUIRE(cudaSetDevice(device) == cudaSuccess);
}

static void start_by_hand(rank_state *self) {
  if (self->comm != MPI_COMM_NULL && !getenv("WORK_PART"))
    start_mpi();
  int local_rank = launchers_local_rank();
  if (local_rank < 0)
    local_rank = local_rank_in(self->comm);
  if (self->on_gpu && !is("WORK_CHOICE", "none"))
    choose_device(local_rank);
  self->direct = self->on_gpu && is("WORK_MPI", "aware");
  self->all_on_gpu = self->on_gpu;
  if (self->comm != MPI_COMM_NULL)
    MPI_Allreduce(&self->on_gpu, &self->all_on_gpu, 1, MPI_C_BOOL, MPI_LAND, self->comm);
}

#ifdef WITH_RUNUP
static void start(rank_state *self) {
  if (is("WORK_PART", "outside")) {
    start_by_hand(self);
    return;
  }
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  options.falls_back = 1;
  options.thread_level = (runup_thread_level)(RUNUP_THREAD_SINGLE + number("WORK_LEVEL"));
  if (getenv("WORK_PART"))
    REQUIRE(runup_init_comm(self->comm, NULL, NULL, &options) == RUNUP_OK);
  else
    REQUIRE(runup_init(NULL, NULL, &options) == RUNUP_OK);
  self->on_gpu = runup_query()->self->device != NULL;
  self->all_on_gpu = runup_has(RUNUP_CAP_DEVICE);
  self->direct = self->on_gpu && runup_has(RUNUP_CAP_DEVICE_MPI);
}

static void finish(void) {
  if (!is("WORK_PART", "outside"))
    REQUIRE(runup_finalize() == RUNUP_OK);
  if (getenv("WORK_PART"))
    MPI_Finalize();
}
#else
static void start(rank_state *self) {
  start_by_hand(self);
}

static void finish(void) {
  if (!is("WORK_MPI", "none"))
    MPI_Finalize();
}
#endif

static int neighbour(MPI_Comm comm, int step) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  return (rank + size + step) % size;
}

/* Receives that match any message are pending meanwhile, and must get only the program's own. */
static void start_after_mpi(rank_state *self) {
  start_mpi();
  if (!is("WORK_PART", "world"))
    MPI_Comm_split(MPI_COMM_WORLD, is("WORK_PART", "outside") ? 0 : 1 + (int)number("WORK_PART"), 0,
                   &self->comm);
  const MPI_Comm comms[] = {MPI_COMM_WORLD, self->comm};
  MPI_Request requests[2];
  unsigned tokens[2] = {0};
  for (int i = 0; i < 2; i++)
    MPI_Irecv(&tokens[i], 1, MPI_UNSIGNED, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], &requests[i]);
  usleep(1000 * (useconds_t)number("WORK_LATE_MS"));
  start(self);
  unsigned own = 1 + (unsigned)number("WORK_RANK");
  for (int i = 0; i < 2; i++) {
    MPI_Send(&own, 1, MPI_UNSIGNED, neighbour(comms[i], 1), 0, comms[i]);
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  }
  self->tokens = (100 * tokens[0]) + tokens[1];
}

/* ---- The work ---- */

static void copy(void *to, const void *from, enum cudaMemcpyKind kind) {
  REQUIRE(cudaMemcpy(to, from, VALUES * sizeof(unsigned), kind) == cudaSuccess);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
}

static void pass_round(MPI_Comm comm, const unsigned *sent, unsigned *received) {
  if (comm == MPI_COMM_NULL) {
    memcpy(received, sent, VALUES * sizeof *sent);
    return;
  }
  MPI_Request request;
  MPI_Irecv(received, VALUES, MPI_UNSIGNED, neighbour(comm, -1), 1, comm, &request);
  MPI_Send(sent, VALUES, MPI_UNSIGNED, neighbour(comm, 1), 1, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Allreduce(sent, received, VALUES / 2, MPI_UNSIGNED, MPI_SUM, comm);
}

static void pass_round_from_gpu(rank_state *self, unsigned *sent, unsigned *received) {
  unsigned *memory = NULL;
  REQUIRE(cudaMalloc((void **)&memory, 2 * VALUES * sizeof *memory) == cudaSuccess);
  self->device = sim_physical_device(sim_device_of(memory));
  copy(memory, sent, cudaMemcpyHostToDevice);
  if (self->direct) {
    pass_round(self->comm, memory, memory + VALUES);
    copy(received, memory + VALUES, cudaMemcpyDeviceToHost);
  } else {
    memset(sent, 0, VALUES * sizeof *sent);
    copy(sent, memory, cudaMemcpyDeviceToHost);
    pass_round(self->comm, sent, received);
  }
  REQUIRE(cudaFree(memory) == cudaSuccess);
}

static void work(rank_state *self) {
  static unsigned sent[VALUES];
  static unsigned received[VALUES];
  unsigned own = 1 + (unsigned)number("WORK_RANK");
  for (unsigned i = 0; i < VALUES; i++)
    sent[i] = (own * 7919) + (i * i);
  if (self->on_gpu)
    pass_round_from_gpu(self, sent, received);
  else
    pass_round(self->comm, sent, received);
  for (unsigned i = 0; i < VALUES; i++)
    self->sum = (self->sum * 31) + (own * received[i]);
  if (self->comm != MPI_COMM_NULL) {
    MPI_Allreduce(MPI_IN_PLACE, &self->sum, 1, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
    MPI_Query_thread(&self->level);
  }
}

static void *run(void *state) {
  rank_state *self = state;
  if (getenv("WORK_PART"))
    start_after_mpi(self);
  else
    start(self);
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  self->seconds =
      (double)now.tv_sec + (1e-9 * (double)now.tv_nsec) - (1e-6 * (double)number("WORK_LAUNCHED"));
  work(self);
  finish();
  return NULL;
}

/* ---- Threads ---- */

static char *own_page;
static atomic_bool stop_faulting;

static void open_own_page(int signal_number, siginfo_t *info, void *context) {
  (void)context;
  if (info->si_addr == own_page)
    mprotect(own_page, PAGE, PROT_READ | PROT_WRITE);
  else
    (void)signal(signal_number, SIG_DFL);
}

static void *keep_faulting(void *unused) {
  while (!stop_faulting) {
    mprotect(own_page, PAGE, PROT_NONE);
    *(volatile char *)own_page = 1;
    usleep(200);
  }
  return unused;
}

static void start_faulting(pthread_t *thread) {
  struct sigaction action = {.sa_sigaction = open_own_page, .sa_flags = SA_SIGINFO};
  own_page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(own_page != MAP_FAILED && sigaction(SIGSEGV, &action, NULL) == 0);
  REQUIRE(pthread_create(thread, NULL, keep_faulting, NULL) == 0);
}

/* Returns the bytes of stack that were used. The lower half of the block is a guard. */
static size_t run_on_small_stack(rank_state *self) {
  unsigned char *block = mmap(NULL, 2 * SMALL_STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(block != MAP_FAILED);
  unsigned char *stack = block + SMALL_STACK;
  REQUIRE(mprotect(stack, SMALL_STACK, PROT_READ | PROT_WRITE) == 0);
  memset(stack, PAINT, SMALL_STACK);
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, SMALL_STACK);
  REQUIRE(pthread_create(&thread, &attributes, run, self) == 0);
  pthread_join(thread, NULL);
  size_t unused = 0;
  while (unused < SMALL_STACK && stack[unused] == PAINT)
    unused++;
  return SMALL_STACK - unused;
}

/* One write, so that the ranks' lines do not mix. */
static void print_line(const rank_state *self, size_t stack) {
  char host[64] = "";
  char line[256];
  cpu_set_t cpus;
  gethostname(host, sizeof host - 1);
  REQUIRE(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
  int cpu = sched_getcpu();
  int length = snprintf(line, sizeof line,
                        "rank=%ld result=sum:%x,tokens:%u,level:%d,gpu:%d,all-gpu:%d,direct:%d "
                        "host=%s device=%d cpu=%d stack=%zu seconds=%.3f\n",
                        number("WORK_RANK"), self->sum, self->tokens, self->level, self->on_gpu,
                        self->all_on_gpu, self->direct, host, self->device,
                        CPU_COUNT(&cpus) == 1 ? cpu : -1, stack, self->seconds);
  REQUIRE(write(STDOUT_FILENO, line, (size_t)length) == length);
}

int main(void) {
  rank_state self = {.comm = is("WORK_MPI", "none") ? MPI_COMM_NULL : MPI_COMM_WORLD,
                     .on_gpu = !getenv("WORK_ON_HOST") && !is("WORK_PART", "outside"),
                     .device = -1};
  bool faults = getenv("WORK_FAULTS") != NULL;
  pthread_t faulting;
  if (faults)
    start_faulting(&faulting);
  size_t stack = 0;
  if (getenv("WORK_SMALL_STACK"))
    stack = run_on_small_stack(&self);
  else
    run(&self);
  stop_faulting = true;
  if (faults)
    pthread_join(faulting, NULL);
  print_line(&self, stack);
  usleep(1000 * (useconds_t)number("WORK_STAYS_MS"));
  return EXIT_SUCCESS;
}
