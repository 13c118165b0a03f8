/* The calls to the GPU runtime. A build links one vendor's, or host.c. */
#pragma once

#include "base/call.h"
#include "vendor/vendor.h"

/* A back end calls its runtime through this, so that a message about a hang can name the call. */
#define RU_GPU_CALL(function, ...) (ru_note_call(RU_CALLEE_GPU, #function), function(__VA_ARGS__))

/* The vendor of this build. */
extern const ru_vendor *const ru_backend;

static inline bool ru_is_gpu_build(void) {
  return ru_backend->name != NULL;
}

typedef enum ru_device_fault {
  RU_FAULT_OTHER,
  RU_FAULT_OLD_DRIVER,
  RU_FAULT_NO_DEVICE,
  RU_FAULT_UNAVAILABLE,
  RU_FAULT_OUT_OF_MEMORY,
  RU_FAULT_RUNTIME_DEAD /* an MPI that uses this runtime would die in MPI_Init */
} ru_device_fault;

typedef struct ru_device_error {
  ru_device_fault fault;
  const char *cause, *remedy; /* where the back end knows more than the fault says; else NULL */
  char text[160];             /* the call, and the runtime's own message */
} ru_device_error;

typedef enum ru_allocation {
  RU_ALLOCATE_PLAIN,
  RU_ALLOCATE_MANAGED,
  RU_ALLOCATE_POOL,
  RU_ALLOCATE_PINNED
} ru_allocation;

/* A function that returns false has filled *error. These five make no context. */
bool ru_device_start(int *count, ru_device_error *error);
bool ru_device_describe(int ordinal, ru_device *device, ru_device_error *error);
void ru_device_versions(char *text, size_t capacity);
/* The calling thread's device. If it has chosen none: -1, or 0 for a vendor without contexts. */
int ru_device_current(void);
bool ru_device_has_context(int ordinal);

/* For a vendor without contexts: whether something in this process may have started the runtime,
 * which this call does not do. False for the others, whose contexts tell more. */
bool ru_device_may_have_started(void);

/* Makes the device current in this thread, with its context. */
bool ru_device_bind(int ordinal, ru_device_error *error);

static inline bool ru_device_bind_unless_current(int ordinal, ru_device_error *error) {
  return ru_device_current() == ordinal || ru_device_bind(ordinal, error);
}

/* Of the current device, as all processes together have left it. */
bool ru_device_free_memory(size_t *free_bytes, size_t *total_bytes, ru_device_error *error);

bool ru_device_allocate(ru_allocation kind, size_t bytes, void **memory, ru_device_error *error);
void ru_device_release(ru_allocation kind, void *memory);

/* Between any kinds of memory. The device is idle before the copy and after it. */
bool ru_device_copy(void *target, const void *source, size_t bytes, ru_device_error *error);

/* ---- For staging, in any of the program's threads. host.c has only the first. ---- */

typedef struct ru_pointer_info {
  int device; /* -1 for host and managed memory, which the CPU can use */
  bool is_from_pool;
} ru_pointer_info;

/* One query of the runtime. It makes no context. */
ru_pointer_info ru_device_locate(const void *pointer);

/* What the thread had before ru_device_enter. */
typedef struct ru_device_visit {
  bool has_switched;
  int saved;
} ru_device_visit;

/* The device is current between these two, and the thread is as it was afterwards. */
bool ru_device_enter(int ordinal, ru_device_visit *visit, ru_device_error *error);
void ru_device_leave(const ru_device_visit *visit);

typedef struct ru_rows {
  void *first;
  size_t pitch; /* from row to row; ignored for a single one */
} ru_rows;

/* Copies so many bytes of each row on the default stream. That orders it after the program's
 * synchronous copies, and not after its nonblocking streams. */
bool ru_device_queue_copy(ru_rows to, ru_rows from, size_t bytes, size_t rows,
                          ru_device_error *error);
bool ru_device_wait_for_copies(ru_device_error *error);

/* Pins host memory for all devices. */
bool ru_device_pin(void *memory, size_t bytes, ru_device_error *error);
void ru_device_unpin(void *memory);
