/* Memory and copies of the simulated Level Zero driver. Like Intel's, it answers from one table for
 * all contexts. */
#include "level_zero.h"
#include "streams.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>

/* ---- Shared memory comes to the CPU when that faults on it ---- */

static struct sigaction earlier;

static void on_fault(int number, siginfo_t *info, void *context) {
  sim_allocation memory;
  if (sim_lookup(info->si_addr, &memory) && memory.kind == SIM_MANAGED)
    mprotect(memory.base, memory.size, PROT_READ | PROT_WRITE);
  else if (earlier.sa_flags & SA_SIGINFO)
    earlier.sa_sigaction(number, info, context);
  else if (earlier.sa_handler == SIG_DFL)
    sigaction(SIGSEGV, &earlier, NULL);
  else if (earlier.sa_handler != SIG_IGN)
    earlier.sa_handler(number);
}

void sim_ze_handle_faults(void) {
  if (sim_number("SIM_SHARED_FAULTS", 0))
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
              &earlier);
}

static void take_from_the_cpu(const void *pointer) {
  sim_allocation memory;
  if (sim_lookup(pointer, &memory) && memory.kind == SIM_MANAGED && memory.backing != memory.base)
    mprotect(memory.base, memory.size, PROT_NONE);
}

/* ---- The calls ---- */

/* The simulator's own calls work on the thread's device, which Level Zero does not have. */
static int enter(const char *call, int device, int *saved) {
  *saved = sim_current_device();
  sim_set_current(device >= 0 || *saved < 0 ? device : *saved);
  return sim_enter(call);
}

static ze_result_t leave(int error, int saved) {
  if (saved >= 0)
    sim_set_current(saved);
  return sim_ze_result(error);
}

#define ON_DEVICE(call, device, work)                                                              \
  int saved = -1;                                                                                  \
  int error = enter(call, device, &saved);                                                         \
  return leave(error ? error : (work), saved)

static ze_result_t allocate_device(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *wanted, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **out) {
  (void)context, (void)wanted, (void)alignment;
  ON_DEVICE("zeMemAllocDevice", device->first, sim_allocate(out, size, SIM_PLAIN));
}

static ze_result_t allocate_shared(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *wanted,
                                   const ze_host_mem_alloc_desc_t *on_host, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **out) {
  (void)context, (void)wanted, (void)on_host, (void)alignment;
  ON_DEVICE("zeMemAllocShared", device->first, sim_allocate(out, size, SIM_MANAGED));
}

static ze_result_t allocate_host(ze_context_handle_t context,
                                 const ze_host_mem_alloc_desc_t *wanted, size_t size,
                                 size_t alignment, void **out) {
  (void)context, (void)wanted, (void)alignment;
  ON_DEVICE("zeMemAllocHost", -1, sim_allocate(out, size, SIM_PINNED));
}

static ze_result_t release(ze_context_handle_t context, void *memory) {
  (void)context;
  ON_DEVICE("zeMemFree", sim_device_of(memory), sim_free(memory, SIM_ANY_KIND));
}

static ze_result_t get_properties(ze_context_handle_t context, const void *pointer,
                                  ze_memory_allocation_properties_t *out,
                                  ze_device_handle_t *device) {
  (void)context;
  sim_tally(SIM_POINTER_QUERIES, 1);
  sim_allocation memory;
  out->type = ZE_MEMORY_TYPE_UNKNOWN;
  if (!sim_lookup(pointer, &memory))
    return ZE_RESULT_SUCCESS;
  out->type = memory.kind == SIM_MANAGED ? ZE_MEMORY_TYPE_SHARED : ZE_MEMORY_TYPE_DEVICE;
  if (memory.kind == SIM_PINNED)
    out->type = ZE_MEMORY_TYPE_HOST;
  else if (device)
    *device = sim_ze_device(memory.device);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_range(ze_context_handle_t context, const void *pointer, void **base,
                             size_t *size) {
  (void)context;
  sim_allocation memory;
  if (!sim_lookup(pointer, &memory))
    return ZE_RESULT_ERROR_UNKNOWN;
  *base = memory.base;
  *size = memory.size;
  return ZE_RESULT_SUCCESS;
}

/* Only addresses matter: these stand for the lists on each tile's engines. */
static char lists[SIM_MAX_DEVICES][SIM_ZE_ENGINES];

static int tile_of(ze_command_list_handle_t list) {
  return (int)((char *)list - lists[0]) / SIM_ZE_ENGINES;
}

static ze_result_t create_list(ze_context_handle_t context, ze_device_handle_t device,
                               const ze_command_queue_desc_t *wanted,
                               ze_command_list_handle_t *out) {
  (void)context;
  if (wanted->mode != ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS)
    sim_die("not simulated", "an asynchronous command list");
  if (wanted->ordinal >= sim_ze_engine_count())
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  *out = (ze_command_list_handle_t)&lists[device->first][wanted->ordinal];
  return sim_ze_result(sim_enter("zeCommandListCreateImmediate"));
}

/* The compute engine takes its work in turn, so work there follows the program's kernels. */
static int follow_kernels(ze_command_list_handle_t list) {
  if ((char *)list == &lists[tile_of(list)][SIM_ZE_COMPUTE_ENGINE])
    sim_wait_for_context(tile_of(list));
  return SIM_OK;
}

/* Intel's driver does not refuse a range that leaves its allocation. */
static int copy_now(ze_command_list_handle_t list, sim_rows rows) {
  follow_kernels(list);
  take_from_the_cpu(rows.to);
  take_from_the_cpu(rows.from);
  sim_stream *stream = NULL;
  int error = sim_queue_copy(rows, SIM_ANY_DIRECTION, NULL);
  if (error == SIM_INVALID_VALUE)
    sim_die("the driver crashes", "a copy leaves its allocation");
  if (sim_find_stream(NULL, &stream) == SIM_OK)
    sim_wait_for_stream(stream);
  sim_charge_wait(sim_begin_wait());
  return error;
}

static ze_result_t copy(ze_command_list_handle_t list, void *to, const void *from, size_t size,
                        ze_event_handle_t done, uint32_t count, ze_event_handle_t *earlier_events) {
  (void)done, (void)count, (void)earlier_events;
  ON_DEVICE("zeCommandListAppendMemoryCopy", tile_of(list),
            copy_now(list, sim_one_row(to, from, size)));
}

static ze_result_t copy_region(ze_command_list_handle_t list, void *to,
                               const ze_copy_region_t *to_region, uint32_t to_pitch,
                               uint32_t to_slice, const void *from, const ze_copy_region_t *region,
                               uint32_t from_pitch, uint32_t from_slice, ze_event_handle_t done,
                               uint32_t count, ze_event_handle_t *earlier_events) {
  (void)to_slice, (void)from_slice, (void)done, (void)count, (void)earlier_events;
  if (memcmp(to_region, region, sizeof *region) != 0 || region->originX || region->originY ||
      region->depth)
    sim_die("not simulated", "a region with an origin or a depth");
  ON_DEVICE(
      "zeCommandListAppendMemoryCopyRegion", tile_of(list),
      copy_now(list, ((sim_rows){to, to_pitch, from, from_pitch, region->width, region->height})));
}

static ze_result_t barrier(ze_command_list_handle_t list, ze_event_handle_t done, uint32_t count,
                           ze_event_handle_t *awaited) {
  (void)done, (void)count, (void)awaited;
  ON_DEVICE("zeCommandListAppendBarrier", tile_of(list), follow_kernels(list));
}

static ze_result_t destroy_list(ze_command_list_handle_t list) {
  (void)list;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t import(ze_driver_handle_t driver, void *memory, size_t size) {
  (void)driver;
  ON_DEVICE("zexDriverImportExternalPointer", -1, sim_register(memory, size));
}

static ze_result_t release_import(ze_driver_handle_t driver, void *memory) {
  (void)driver;
  ON_DEVICE("zexDriverReleaseImportedPointer", sim_device_of(memory), sim_free(memory, SIM_PINNED));
}

ze_result_t sim_ze_find_extension(ze_driver_handle_t driver, const char *name, void **address) {
  (void)driver;
  void (*function)(void) = NULL;
  if (strcmp(name, "zexDriverImportExternalPointer") == 0)
    function = (void (*)(void))import;
  else if (strcmp(name, "zexDriverReleaseImportedPointer") == 0)
    function = (void (*)(void))release_import;
  memcpy((void *)address, (const void *)&function, sizeof function);
  return function ? sim_ze_result(sim_injected_error("zeDriverGetExtensionFunctionAddress"))
                  : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

SIM_ZE_TABLE(Mem, mem, .pfnAllocDevice = allocate_device, .pfnAllocShared = allocate_shared,
             .pfnAllocHost = allocate_host, .pfnFree = release,
             .pfnGetAllocProperties = get_properties, .pfnGetAddressRange = get_range)
SIM_ZE_TABLE(CommandList, command_list, .pfnCreateImmediate = create_list,
             .pfnDestroy = destroy_list, .pfnAppendBarrier = barrier, .pfnAppendMemoryCopy = copy,
             .pfnAppendMemoryCopyRegion = copy_region)
