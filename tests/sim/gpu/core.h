/* The vendor-neutral simulator, as the vendors' front ends see it. */
#pragma once

#include "sim.h"

/* CUDA's runtime and driver and HIP all give these the same numbers. */
enum {
  SIM_OK = 0,
  SIM_INVALID_VALUE = 1,
  SIM_OUT_OF_MEMORY = 2,
  SIM_INSUFFICIENT_DRIVER = 35,
  SIM_UNAVAILABLE = 46,
  SIM_NO_DEVICE = 100,
  SIM_INVALID_DEVICE = 101,
};

enum { SIM_MAX_DEVICES = 64, SIM_UUID_BYTES = 16, SIM_TEXT = 128 };
/* A device's primary context has its number, and the one from cuCtxCreate lies this far behind. */
enum { SIM_SECOND_CONTEXT = SIM_MAX_DEVICES, SIM_MAX_CONTEXTS = 2 * SIM_MAX_DEVICES };
/* Limits from which Kokkos works out its launches. */
enum { SIM_PROCESSORS = 108, SIM_THREADS_PER_BLOCK = 1024, SIM_THREADS_PER_PROCESSOR = 2048 };
enum { SIM_REGISTERS = 65536, SIM_SHARED_BYTES = 65536, SIM_LARGEST_GRID = 0x7fffffff };
enum { SIM_MODE_PROHIBITED = 2, SIM_MODE_EXCLUSIVE = 3 };

#ifdef SIM_HIP
enum { SIM_IS_HIP = 1 };
#else
enum { SIM_IS_HIP = 0 };
#endif

#ifdef SIM_LEVEL_ZERO
enum { SIM_IS_LEVEL_ZERO = 1 };
#else
enum { SIM_IS_LEVEL_ZERO = 0 };
#endif

/* The name of a call that the vendors' runtimes share. */
#if defined(SIM_HIP)
#define RUNTIME(name) hip##name
#elif defined(SIM_LEVEL_ZERO)
#define RUNTIME(name) sim##name
#else
#define RUNTIME(name) cuda##name
#endif

typedef struct sim_device {
  char name[SIM_TEXT];
  char architecture[SIM_TEXT];
  char pci[SIM_TEXT];
  unsigned char uuid[SIM_UUID_BYTES];
  unsigned char board_uuid[SIM_UUID_BYTES]; /* differs from `uuid` only for a MIG slice */
  size_t memory;
  size_t used_by_others;
  unsigned pci_domain, pci_bus, pci_device;
  int major, minor;
  int physical;
  int compute_mode;
  bool integrated;
  bool held;
} sim_device;

/* settings.c */
long sim_number(const char *name, long fallback);
/* Copies entry `index` of a comma list; false when there is none. */
bool sim_list_entry(const char *list, int index, char entry[SIM_TEXT]);
const char *sim_host_name(void);
_Noreturn void sim_die(const char *reason, const char *detail);

/* events.c */
void sim_tally(sim_counter counter, size_t amount);
int sim_log(const char *name, int device);

/* costs.c. Under SIM_COSTS=1, a charge lasts until its price has passed since it began, so that the
 * simulator's own work is a part of it. */
typedef enum sim_cost {
  SIM_COST_COPY,
  SIM_COST_ENTRY,
  SIM_COST_WAIT,
  SIM_COST_MIB,
  SIM_COST_PIN,
  SIM_COST_PIN_MIB,
  SIM_COSTS
} sim_cost;
void sim_read_costs(void);
bool sim_charges_costs(void);
double sim_now(void);
double sim_begin_charge(void);
void sim_charge(double began, sim_cost cost, double amount);
void sim_charge_bytes(double began, size_t bytes);
double sim_begin_wait(void);
void sim_charge_wait(double began);
/* A driver passes memory that is not pinned through a pinned buffer of its own. */
void sim_charge_pageable(const void *memory, size_t size);

static inline double sim_mib(size_t bytes) {
  return (double)bytes / (1 << 20);
}

/* devices.c: fills in what this process may see, and returns how many. */
int sim_list_devices(sim_device visible[SIM_MAX_DEVICES]);
/* For Level Zero. The second is whether ZE_FLAT_DEVICE_HIERARCHY is COMPOSITE. */
int sim_tiles_per_card(void);
bool sim_lists_cards(void);

/* device_files.c */
bool sim_has_bad_device_file(void);

/* runtime.c */
/* Every call begins here: starts the runtime, and gives the error that this call must return. */
int sim_enter(const char *call);
bool sim_delays_copies(void);
/* Whether this is ROCm before 6.1, which has faults that later ones lack. */
bool sim_is_old_rocm(void);
/* The same for calls that work without a driver or a device. */
int sim_injected_error(const char *call);
int sim_device_count(void);
const sim_device *sim_device_at(int device);
/* Sets the thread's context with no event, as the driver's context stack does. -1 is none. */
void sim_set_current(int context);
int sim_current_context(void);
/* No two contexts of a process have the same, and a reset makes a new context. */
unsigned long long sim_context_id(int context);
int sim_make_context(int device);
/* Makes a context on the thread's device, which is 0 unless it chose another. */
int sim_use_context(void);
int sim_reset(void);
/* Notes a failure for the thread's "last error", and returns it. */
int sim_result(int error);
int sim_take_last_error(void);

/* The vendor front end: the error that the installed driver makes every call return. */
int sim_driver_error(void);

/* cuda_driver.c: NULL while the context's device has none. */
struct CUctx_st *sim_context_handle(int context);

/* memory.c */
int sim_register(void *pointer, size_t size);
void sim_free_device(int device);
size_t sim_free_bytes(int device);

/* copies.c. The first is on the legacy stream. The second lands at once, and follows no stream. */
int sim_copy(void *to, const void *from, size_t size);
int sim_driver_copy(void *to, const void *from, size_t size);

/* work.c: waits for every context. */
void sim_synchronize(void);

/* Opens a runtime call, and returns from it if it is to fail. */
#define SIM_ENTER(call)                                                                            \
  do {                                                                                             \
    int entry_error = sim_enter(call);                                                             \
    if (entry_error)                                                                               \
      return sim_result(entry_error);                                                              \
  } while (0)
