/* Start-up, injected failures, each thread's device, and contexts. */
#include "streams.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MAX_FAILURES = 16 };

static sim_device devices[SIM_MAX_DEVICES];
static atomic_int device_count;
/* These are read once, since looking them up would be most of a call's time. */
static int start_error, driver_error;
static const char *failures;
static bool delays_copies, is_old_rocm;
static pthread_mutex_t context_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_context[SIM_MAX_DEVICES];
static int exclusive_claim[SIM_MAX_DEVICES];
static atomic_uint resets[SIM_MAX_CONTEXTS];
static _Thread_local int current = -1;
static _Thread_local bool is_in_second_context;
static _Thread_local int last_error;

static bool mpi_has_started(void) {
  int (*initialized)(int *) = NULL;
  *(void **)&initialized = dlsym(RTLD_DEFAULT, "PMPI_Initialized");
  int flag = 0;
  if (initialized)
    initialized(&flag);
  return flag || sim_find("MPI_Init", SIM_ANY_DEVICE) >= 0;
}

static void start(void) {
  sim_log("first-call", -1);
  if (sim_number("SIM_ABORT_BEFORE_MPI", 0) && !mpi_has_started())
    sim_die("SIM_ABORT_BEFORE_MPI", "the GPU runtime was called before MPI_Init");
  sim_read_costs();
  failures = sim_setting("SIM_FAIL");
  delays_copies = sim_number("SIM_DELAY_COPIES", 1);
  is_old_rocm = SIM_IS_HIP && sim_number("SIM_RUNTIME_VERSION", 0) < 60100000;
  driver_error = sim_driver_error();
  start_error = (int)sim_number("SIM_START_ERROR", 0);
  if (start_error)
    return;
  if (!(sim_number("SIM_NO_DEVICE_AFTER_MPI", 0) && mpi_has_started()) &&
      !sim_has_bad_device_file())
    device_count = sim_list_devices(devices);
  if (device_count == 0)
    start_error = SIM_NO_DEVICE;
}

static void start_once(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
}

/* "Malloc" names cudaMalloc, hipMalloc, and the call of Level Zero that does the same. */
static bool names_call(const char *name, const char *call) {
  static const char *const in_level_zero[][2] = {{"GetDeviceCount", "zeInit"},
                                                 {"SetDevice", "zeDeviceGetStatus"},
                                                 {"Malloc", "zeMemAllocDevice"},
                                                 {"Free", "zeMemFree"},
                                                 {"Memcpy", "zeCommandListAppendMemoryCopy"}};
  for (size_t i = 0; i < sizeof in_level_zero / sizeof *in_level_zero; i++)
    if (strcmp(name, in_level_zero[i][0]) == 0 && strcmp(call, in_level_zero[i][1]) == 0)
      return true;
  const char *vendor = SIM_IS_HIP ? "hip" : "cuda";
  size_t length = strlen(vendor);
  return strcmp(name, call) == 0 ||
         (strncmp(call, vendor, length) == 0 && strcmp(name, call + length) == 0);
}

static int fail_as(const char *outcome) {
  if (strcmp(outcome, "crash") == 0)
    raise(SIGSEGV);
  if (strcmp(outcome, "hang") == 0)
    for (;;)
      pause();
  if (strncmp(outcome, "sleep", strlen("sleep")) == 0) {
    sleep((unsigned)strtoul(outcome + strlen("sleep"), NULL, 10));
    return SIM_OK;
  }
  return (int)strtol(outcome, NULL, 10);
}

int sim_injected_error(const char *call) {
  static atomic_int calls[MAX_FAILURES];
  start_once();
  char entry[SIM_TEXT];
  for (int i = 0; i < MAX_FAILURES && sim_list_entry(failures, i, entry); i++) {
    char *rest = entry;
    const char *name = strsep(&rest, ":");
    const char *outcome = strsep(&rest, ":");
    if (!names_call(name, call))
      continue;
    if (!outcome)
      sim_die("expected CALL:CODE[:N]", "SIM_FAIL");
    if (!rest || ++calls[i] == strtol(rest, NULL, 10))
      return fail_as(outcome);
  }
  return SIM_OK;
}

int sim_enter(const char *call) {
  int error = sim_injected_error(call);
  if (!error)
    error = driver_error;
  return error ? error : start_error;
}

bool sim_delays_copies(void) {
  return delays_copies;
}

bool sim_is_old_rocm(void) {
  return is_old_rocm;
}

int sim_result(int error) {
  if (error)
    last_error = error;
  return error;
}

int sim_take_last_error(void) {
  int error = last_error;
  last_error = SIM_OK;
  return error;
}

int sim_device_count(void) {
  return device_count;
}

const sim_device *sim_device_at(int device) {
  return device >= 0 && device < device_count ? &devices[device] : NULL;
}

int sim_physical_device(int device) {
  return sim_device_at(device) ? devices[device].physical : -1;
}

int sim_current_device(void) {
  return current;
}

void sim_set_current(int context) {
  is_in_second_context = context >= SIM_SECOND_CONTEXT;
  current = context % SIM_MAX_DEVICES;
}

int sim_current_context(void) {
  return current + (is_in_second_context ? SIM_SECOND_CONTEXT : 0);
}

unsigned long long sim_context_id(int context) {
  return 1 + (unsigned)context + ((unsigned long long)resets[context] * SIM_MAX_CONTEXTS);
}

int sim_select(int device) {
  if (!sim_device_at(device))
    return SIM_INVALID_DEVICE;
  if (device != current)
    sim_log(current < 0 ? "select" : "switch", device);
  sim_set_current(device);
  return SIM_OK;
}

/* An abstract socket name has one owner and vanishes with it, so nothing is left to clean up. */
static int claim_exclusively(const sim_device *device) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  const char *job = sim_setting("SIM_JOB");
  snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "sim/%d/%d/%d/%.30s/%.40s",
           device->physical, device->uuid[2], job ? 0 : (int)getppid(), sim_host_name(),
           job ? job : "");
  int claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (claim < 0)
    sim_die("no socket", "exclusive mode");
  if (bind(claim, (const struct sockaddr *)&address, sizeof address) == 0)
    return claim;
  close(claim);
  return -1;
}

static int create_context(int ordinal) {
  const sim_device *device = &devices[ordinal];
  if (device->compute_mode == SIM_MODE_PROHIBITED)
    return SIM_UNAVAILABLE;
  if (device->compute_mode == SIM_MODE_EXCLUSIVE) {
    exclusive_claim[ordinal] = device->held ? -1 : claim_exclusively(device);
    if (exclusive_claim[ordinal] < 0)
      return SIM_UNAVAILABLE;
  }
  has_context[ordinal] = true;
  sim_log("context", ordinal);
  return SIM_OK;
}

int sim_make_context(int device) {
  if (!sim_device_at(device))
    return SIM_INVALID_DEVICE;
  if (has_context[device])
    return SIM_OK;
  pthread_mutex_lock(&context_lock);
  int error = has_context[device] ? SIM_OK : create_context(device);
  pthread_mutex_unlock(&context_lock);
  return error;
}

int sim_use_context(void) {
  int error = current < 0 ? sim_select(0) : SIM_OK;
  return error ? error : sim_make_context(current);
}

int sim_open_context(int device) {
  int error = sim_enter("sim_open_context");
  return error ? error : sim_make_context(device);
}

bool sim_has_context(int device) {
  return sim_device_at(device) && has_context[device];
}

int sim_context_count(void) {
  int count = 0;
  for (int i = 0; i < device_count; i++)
    count += has_context[i];
  return count;
}

int sim_reset(void) {
  int device = current < 0 ? 0 : current;
  sim_synchronize();
  sim_free_device(device);
  sim_destroy_streams(device);
  resets[device]++;
  if (atomic_exchange(&has_context[device], false) &&
      devices[device].compute_mode == SIM_MODE_EXCLUSIVE)
    close(exclusive_claim[device]);
  sim_log("reset", device);
  return SIM_OK;
}
