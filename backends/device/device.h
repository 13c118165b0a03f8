/* The calls to the GPU runtime. A build links one vendor's, or host.c. */
#pragma once

#include "base/call.h"
#include "vendor/vendor.h"

#include <stdint.h>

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

typedef enum ru_memory_kind {
  RU_HOST_MEMORY, /* pinned or not */
  RU_PLAIN_MEMORY,
  RU_POOL_MEMORY,
  RU_MANAGED_MEMORY,
  RU_MAPPED_MEMORY, /* by the virtual memory calls */
  RU_POINTER_KINDS
} ru_memory_kind;

/* For host memory, only the kind has a meaning. */
typedef struct ru_pointer_info {
  ru_memory_kind kind;
  int device;
  void *context;   /* NULL if any context of the device will do */
  uintptr_t start; /* of the allocation */
  size_t bytes;    /* 0 if the runtime does not say */
} ru_pointer_info;

/* It starts nothing and makes no context. Until the runtime has started, all is host memory. */
ru_pointer_info ru_device_locate(const void *pointer);

/* Tells the memory's context from all others, and from itself before a reset of the device. 0 if
 * the runtime cannot do that. */
uint64_t ru_device_context_id(const ru_pointer_info *memory);

typedef struct ru_device_stream {
  void *handle;        /* NULL is the legacy one */
  bool is_nonblocking; /* the caller of ru_device_create_stream sets it */
  bool takes_batches;
} ru_device_stream;

/* What holds between ru_device_enter and ru_device_leave, and what the second must restore. */
typedef struct ru_device_scope {
  ru_device_stream stream; /* the caller sets it */
  int device, earlier_device, capture_mode;
} ru_device_scope;

/* Between these two the memory's context is current, and no call spoils a graph that the program is
 * capturing. The thread is as it was afterwards. The calls that follow belong in between. */
bool ru_device_enter(const ru_pointer_info *memory, ru_device_scope *scope, ru_device_error *error);
void ru_device_leave(const ru_device_scope *scope);

/* Gives the scope a new stream. Unless it is nonblocking, it follows the legacy one, and with it
 * the program's synchronous copies. It follows no other stream. */
bool ru_device_create_stream(ru_device_scope *scope, ru_device_error *error);

/* So many rows of so many bytes. A pitch leads from row to row, and is ignored for a single one. */
typedef struct ru_device_rows {
  void *to;
  const void *from;
  size_t to_pitch, from_pitch, bytes, count;
  bool to_device;
} ru_device_rows;

/* The rows must lie in one allocation, and span less than 2 GiB if there are several. */
bool ru_device_queue_copy(const ru_device_scope *scope, ru_device_rows rows,
                          ru_device_error *error);

/* Copies of one row each, which may land in any order. */
enum { RU_BATCH_ENTRIES = 1024 };
typedef struct ru_device_batch {
  void *to[RU_BATCH_ENTRIES], *from[RU_BATCH_ENTRIES];
  size_t bytes[RU_BATCH_ENTRIES], count;
} ru_device_batch;

/* For a stream that takes batches. If it returns false, it may have queued some of the copies. */
bool ru_device_queue_batch(const ru_device_scope *scope, ru_device_batch *batch);

bool ru_device_wait_for_copies(const ru_device_scope *scope, ru_device_error *error);

/* Waits for the program's kernels and copies too. */
void ru_device_wait_for_all(const ru_device_scope *scope);
/* For messages: how a program waits for one of its kernels. */
extern const char ru_device_how_to_wait[];

/* Pins host memory for all devices, until this one is reset. */
bool ru_device_pin(const ru_device_scope *scope, void *memory, size_t bytes);
