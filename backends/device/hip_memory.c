/* What kind of memory a pointer leads to, under HIP.
 *
 * The HSA runtime beneath HIP is asked first. HIP itself takes what OpenMP offload has allocated
 * for device 0's, and having been asked about it, may hang at exit. */
#include "device/hip_calls.h"

#include "base/symbol.h"
#include "base/text.h"

#include <pthread.h>

/* The start of hsa_amd_pointer_info_t, and HSA's numbers. Its headers may be installed elsewhere
 * than HIP's, or not at all. */
typedef struct hsa_pointer {
  uint32_t size;
  int type;
  uintptr_t start, start_on_host;
  size_t bytes;
  void *user_data;
  uint64_t owner;
} hsa_pointer;
enum { HSA_ALLOCATED = 1, HSA_FROM_ANOTHER_PROCESS = 4, HSA_NOT_STARTED = 0x100B, HSA_GPU = 1 };
enum { AGENT_KIND = 17, AGENT_BUS_AND_DEVICE = 0xA006, AGENT_DOMAIN = 0xA00F };

static int (*get_pointer_info)(const void *, hsa_pointer *, void *, void *, void *);
static int (*get_agent_info)(uint64_t, int, void *);

static void find_hsa(void) {
  if (RU_FIND_FUNCTION(get_agent_info, RTLD_DEFAULT, "hsa_agent_get_info"))
    RU_FIND_FUNCTION(get_pointer_info, RTLD_DEFAULT, "hsa_amd_pointer_info");
}

enum { NO_GPU = -1, UNKNOWN_GPU = -2 };

/* The partitions of one GPU can share a PCI address, and a mask can hide a GPU from HIP alone. */
static int ordinal_of(uint64_t agent) {
  int kind = 0;
  uint32_t domain = 0;
  uint32_t place = 0;
  if (get_agent_info(agent, AGENT_KIND, &kind) != 0)
    return UNKNOWN_GPU;
  if (kind != HSA_GPU)
    return NO_GPU;
  get_agent_info(agent, AGENT_DOMAIN, &domain);
  get_agent_info(agent, AGENT_BUS_AND_DEVICE, &place);
  char wanted[32];
  RU_FORMAT(wanted, "%04x:%02x:%02x.", domain, (place >> 8) & 0xff, (place >> 3) & 0x1f);
  int count = 0;
  int matches = 0;
  int found = UNKNOWN_GPU;
  (void)hipGetDeviceCount(&count);
  for (int ordinal = 0; ordinal < count; ordinal++) {
    char address[32] = "";
    (void)hipDeviceGetPCIBusId(address, sizeof address, ordinal);
    if (ru_starts_with(address, wanted))
      found = matches++ == 0 ? ordinal : UNKNOWN_GPU;
  }
  return found;
}

static int cached_ordinal_of(uint64_t agent) {
  static _Thread_local uint64_t last_agent;
  static _Thread_local int last_ordinal = UNKNOWN_GPU;
  if (agent != last_agent)
    last_ordinal = ordinal_of(agent);
  last_agent = agent;
  return last_ordinal;
}

/* `device_kind` is what its answer "device memory" stands for. */
static ru_pointer_info ask_hip(const void *pointer, ru_memory_kind device_kind) {
  hipPointerAttribute_t answer;
  if (hipPointerGetAttributes(&answer, pointer) != hipSuccess) {
    (void)hipGetLastError(); /* before HIP 6, ordinary host memory is an error */
    return (ru_pointer_info){RU_HOST_MEMORY};
  }
#if HIP_VERSION_MAJOR >= 6
  bool on_device = answer.type == hipMemoryTypeDevice;
#else
  bool on_device = answer.memoryType == hipMemoryTypeDevice;
#endif
  if (!on_device && !answer.isManaged)
    return (ru_pointer_info){RU_HOST_MEMORY};
  ru_pointer_info found = {answer.isManaged ? RU_MANAGED_MEMORY : device_kind,
                           .device = answer.device};
  hipDeviceptr_t start = NULL;
  if (hipMemGetAddressRange(&start, &found.bytes, (hipDeviceptr_t)pointer) != hipSuccess)
    (void)hipGetLastError();
  found.start = (uintptr_t)start;
  /* With XNACK, ROCm 5.6 takes all host memory for one endless block of device 0. */
  if (found.bytes == SIZE_MAX && device_kind == RU_MAPPED_MEMORY)
    found.kind = RU_HOST_MEMORY;
  return found;
}

/* Pool memory is plain to both runtimes. HSA has not allocated managed memory that can move, nor
 * what the virtual memory calls have mapped. */
ru_pointer_info ru_device_locate(const void *pointer) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_hsa);
  if (!get_pointer_info)
    return ask_hip(pointer, RU_PLAIN_MEMORY);
  hsa_pointer answer = {.size = sizeof answer};
  if (get_pointer_info(pointer, &answer, NULL, NULL, NULL) == HSA_NOT_STARTED)
    return (ru_pointer_info){RU_HOST_MEMORY};
  if (answer.type != HSA_ALLOCATED && answer.type != HSA_FROM_ANOTHER_PROCESS)
    return ask_hip(pointer, RU_MAPPED_MEMORY);
  int ordinal = cached_ordinal_of(answer.owner);
  if (ordinal == NO_GPU)
    return (ru_pointer_info){RU_HOST_MEMORY};
  if (ordinal == UNKNOWN_GPU)
    return ask_hip(pointer, RU_PLAIN_MEMORY);
  return (ru_pointer_info){RU_PLAIN_MEMORY, ordinal, .start = answer.start, .bytes = answer.bytes};
}
