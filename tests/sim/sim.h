/* What tests and the MPI shim may ask of the simulated GPU. Devices are runtime ordinals. Only
 * those that return a runtime error code can make a context, or run queued work. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The runtime logs "first-call", "select", "switch", "context", "allocate", "free", "register",
 * "unregister", "stream", "kernel" and "reset". README.md lists the marks that the shim and the
 * stand-in Kokkos add. */
typedef struct sim_event {
  const char *name;
  int device; /* for a mark, the device whose context was current; -1 for none */
} sim_event;

enum { SIM_ANY_DEVICE = -2 };

/* `name` must outlive the process, as a literal does. */
void sim_mark(const char *name);
int sim_event_count(void);
sim_event sim_event_at(int index);
/* The position of the first such event, or -1. */
int sim_find(const char *name, int device);
int sim_count(const char *name, int device);
/* Whether both happened, and the first `earlier` came before the first `later`. */
bool sim_before(const char *earlier, const char *later);

/* Totals for the process, of what is too frequent for the log. */
typedef enum sim_counter {
  SIM_POINTER_QUERIES,
  SIM_QUEUED_COPIES, /* through the runtime, and a batch counts as one */
  SIM_QUEUED_BYTES,
  SIM_PAGEABLE_COPIES, /* those of the queued ones with an end that is not pinned */
  SIM_BATCH_ENTRIES,
  SIM_DRIVER_COPIES,     /* those of MPI libraries */
  SIM_WAITS,             /* for a stream or an event */
  SIM_WAITS_FOR_KERNELS, /* calls that could not return until a kernel had ended */
  SIM_COUNTERS
} sim_counter;
size_t sim_total(sim_counter counter);

typedef enum sim_kind {
  SIM_PLAIN = 1,
  SIM_POOL = 2,
  SIM_MANAGED = 4,
  SIM_PINNED = 8,
  SIM_MAPPED = 16,  /* from the virtual memory calls, such as cuMemCreate */
  SIM_OFFLOAD = 32, /* OpenMP offload's, which under HIP comes straight from HSA */
  SIM_ON_DEVICE = SIM_PLAIN | SIM_POOL | SIM_MAPPED | SIM_OFFLOAD,
  SIM_ANY_KIND = SIM_ON_DEVICE | SIM_MANAGED | SIM_PINNED
} sim_kind;

typedef struct sim_allocation {
  char *base;
  char *backing; /* where the bytes really are */
  size_t size;
  sim_kind kind;
  int device, context;
  int event; /* the position of its "allocate" event, which also identifies it */
} sim_allocation;

/* In the thread's context. Both return a runtime error code, and the second waits for all work. */
int sim_allocate(void **pointer, size_t size, sim_kind kind);
int sim_free(void *pointer, int kinds);
/* Finds the live allocation that holds `pointer`. `allocation` may be NULL. */
bool sim_lookup(const void *pointer, sim_allocation *allocation);
/* `kinds` is a sum of sim_kind values. */
int sim_live_allocations(int kinds);
size_t sim_pinned_bytes(void);
/* -1 for memory that the runtime did not allocate. */
int sim_device_of(const void *pointer);
bool sim_is_pinned(const void *pointer);
/* A CPU-accessible address of the same bytes; for host memory, `pointer` itself. */
void *sim_backing(const void *pointer);

/* A kernel begins when its stream reaches it. It ends once `seconds` have passed and `may_end`
 * agrees, and only then calls `write`. With neither of the two it runs until something waits for
 * it. The functions may be NULL, and must not call the runtime. */
typedef struct sim_kernel {
  void (*write)(void *context);
  bool (*may_end)(void *context);
  void *context;
  double seconds;
} sim_kernel;

/* `stream` is one of the runtime's handles. Returns a runtime error code. */
int sim_launch(void *stream, sim_kernel kernel);

int sim_context_count(void);
bool sim_has_context(int device);
/* The calling thread's device, or -1 before it has chosen or used one. */
int sim_current_device(void);
/* The index in the whole node, before any visibility mask; -1 for a bad ordinal. */
int sim_physical_device(int device);

/* Reads a control variable: NAME_RANK<world rank>, else NAME_ON_<host name>, else NAME. */
const char *sim_setting(const char *name);
/* Starts the runtime and makes a context, as an MPI library might; returns a runtime error code. */
int sim_open_context(int device);
/* Makes a device current in the calling thread; returns a runtime error code. */
int sim_select(int device);

#ifdef __cplusplus
}
#endif
