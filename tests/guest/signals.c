/* Programs whose own code faults, exits or is killed while runup's crash guard is installed. */
#include "gpu_memory.h"
#include "scenario.h"

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096 };

static volatile char *page;
static atomic_int faults_made, faults_handled;
static atomic_bool finished;

static void open_page(int number, siginfo_t *info, void *context) {
  (void)context;
  if (info->si_addr != page || mprotect((void *)page, PAGE, PROT_READ | PROT_WRITE) != 0)
    (void)signal(number, SIG_DFL);
  faults_handled++;
}

static void start_mpi_and_handle_faults(void) {
  int level = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
  page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO}, NULL);
}

static void fault(void) {
  mprotect((void *)page, PAGE, PROT_NONE);
  faults_made++;
  *page = 1;
}

static void expect_every_fault_handled(void) {
  EXPECT(runup_has(RUNUP_CAP_DEVICE_MPI) && faults_made > 0 && faults_handled == faults_made);
  EXPECT(runup_finalize() == RUNUP_OK);
  MPI_Finalize();
}

static void *fault_until_finished(void *unused) {
  for (; !finished; usleep(200))
    fault();
  return unused;
}

static void other_thread_handles_its_faults(void) {
  start_mpi_and_handle_faults();
  pthread_t thread;
  pthread_create(&thread, NULL, fault_until_finished, NULL);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  finished = true;
  pthread_join(thread, NULL);
  expect_every_fault_handled();
}

static void log_with_fault(runup_severity severity, const char *message, void *context) {
  (void)severity, (void)message, (void)context;
  fault();
}

/* The context is a page whose fault the handler cannot mend, or NULL. */
static void *allocate_with_fault(size_t bytes, void *context) {
  fault();
  if (context)
    *(volatile char *)context = 1;
  return gpu_allocate(SIM_PLAIN, bytes);
}

static void release(void *memory, void *context) {
  (void)context;
  gpu_free(memory);
}

static void start_with_callbacks(void *bad_page) {
  start_mpi_and_handle_faults();
  runup_allocator allocator = {sizeof allocator, NULL, allocate_with_fault, release, bad_page};
  runup_options options = RUNUP_OPTIONS_INIT;
  options.allocator = &allocator;
  options.trace = RUNUP_TRACE_ON;
  options.log = log_with_fault;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  expect_every_fault_handled();
}

static void callbacks_handle_their_faults(void) {
  start_with_callbacks(NULL);
}

static void allocator_really_faults(void) {
  start_with_callbacks(mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static bool runtime_faults;

GPU(Error_t) GPU(SetDevice)(int device) {
  __typeof__(&GPU(SetDevice)) next = NULL;
  *(void **)&next = dlsym(RTLD_NEXT, __func__);
  if (runtime_faults)
    fault();
  return next(device);
}

/* The job makes MPI crash in the check, which the guard must still explain. */
static void mends_faults_at_every_start(void) {
  start_mpi_and_handle_faults();
  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_OFF;
  runtime_faults = true;
  for (int start = 0; start < 10; start++)
    EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK && runup_finalize() == RUNUP_OK);
  runtime_faults = false;
  if (faults_handled >= 10)
    runup_init(NULL, NULL, NULL);
}

static void *end_during_transfer(void *ending) {
  while (sim_find("fault:p2p", SIM_ANY_DEVICE) < 0)
    usleep(1000);
  (void)fprintf(stderr, "ending now\n");
  pid_t rank = getpid();
  if (same(ending, "exit"))
    exit(EXIT_FAILURE);
  if (same(ending, "abort"))
    abort();
  if (fork() == 0)
    _exit(kill(rank, SIGABRT));
  return NULL;
}

static void start_beside_a_thread(const char *ending) {
  pthread_t thread;
  pthread_create(&thread, NULL, end_during_transfer, (void *)ending);
  runup_init(NULL, NULL, NULL);
}

static void other_thread_crashes(void) {
  start_beside_a_thread("abort");
}

static void other_thread_exits(void) {
  start_beside_a_thread("exit");
}

static void killed_from_outside(void) {
  start_beside_a_thread("kill");
}

int main(int argc, char **argv) {
  static const scenario scenarios[] = {
      {"other-thread-handles-its-faults", other_thread_handles_its_faults},
      {"callbacks-handle-their-faults", callbacks_handle_their_faults},
      {"allocator-really-faults", allocator_really_faults},
      {"mends-faults-at-every-start", mends_faults_at_every_start},
      {"other-thread-crashes", other_thread_crashes},
      {"other-thread-exits", other_thread_exits},
      {"killed-from-outside", killed_from_outside},
      {0}};
  return run_scenario(scenarios, argv[argc > 0]);
}
