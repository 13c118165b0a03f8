/* The HIP calls of staging. */
#include "device/hip_calls.h"

#include "base/symbol.h"

#include <pthread.h>

#define CALL(function, error, ...) ru_hip_succeeded(#function, function(__VA_ARGS__), error)

static int exchange_capture_mode(int mode) {
#if HIP_VERSION >= 50200000
  hipStreamCaptureMode exchanged = (hipStreamCaptureMode)mode;
  (void)hipThreadExchangeStreamCaptureMode(&exchanged);
  mode = (int)exchanged;
#endif
  return mode;
}

bool ru_device_enter(const ru_pointer_info *memory, ru_device_scope *scope,
                     ru_device_error *error) {
  scope->device = memory->device;
  if (!CALL(hipGetDevice, error, &scope->earlier_device) ||
      (scope->earlier_device != scope->device && !CALL(hipSetDevice, error, scope->device)))
    return false;
  scope->capture_mode = exchange_capture_mode(hipStreamCaptureModeRelaxed);
  return true;
}

void ru_device_leave(const ru_device_scope *scope) {
  ru_device_error ignored;
  exchange_capture_mode(scope->capture_mode);
  if (scope->earlier_device != scope->device)
    (void)CALL(hipSetDevice, &ignored, scope->earlier_device);
}

/* ---- HIP has no contexts. One byte on each device stands in, since a reset frees it. ---- */

enum { MOST_DEVICES = 128 };

typedef struct marker {
  void *byte;
  uint64_t id;
} marker;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static marker markers[MOST_DEVICES];

/* No two allocations have the same. 0 if the byte is in none. */
static uint64_t id_of_allocation(void *byte) {
  uint32_t id = 0;
  ru_device_error ignored;
  return CALL(hipPointerGetAttribute, &ignored, &id, HIP_POINTER_ATTRIBUTE_BUFFER_ID, byte)
             ? (uint64_t)id + 1
             : 0;
}

static marker make_marker(const ru_pointer_info *memory) {
  marker made = {0};
  ru_device_scope scope;
  ru_device_error ignored;
  if (!ru_device_enter(memory, &scope, &ignored))
    return made;
  if (CALL(hipMalloc, &ignored, &made.byte, 1))
    made.id = id_of_allocation(made.byte);
  ru_device_leave(&scope);
  return made;
}

uint64_t ru_device_context_id(const ru_pointer_info *memory) {
  if (memory->device >= MOST_DEVICES)
    return 0;
  pthread_mutex_lock(&lock);
  marker *own = &markers[memory->device];
  if (!own->byte || id_of_allocation(own->byte) != own->id)
    *own = make_marker(memory);
  uint64_t id = own->id;
  pthread_mutex_unlock(&lock);
  return id;
}

/* ---- Copies ---- */

/* It came with ROCm 7.1, which takes no attributes. */
typedef hipError_t batch_function(void **to, void **from, size_t *bytes, size_t count,
                                  void *attributes, size_t *first_entries, size_t attribute_count,
                                  size_t *failed, hipStream_t);
static batch_function *_Atomic copy_batch;

/* Streams of one priority share four hardware queues, where a copy would wait behind a kernel. */
bool ru_device_create_stream(ru_device_scope *scope, ru_device_error *error) {
  int lowest = 0;
  int highest = 0;
  copy_batch = (batch_function *)ru_find_function(RTLD_DEFAULT, "hipMemcpyBatchAsync");
  scope->stream.takes_batches = copy_batch != NULL;
  return CALL(hipDeviceGetStreamPriorityRange, error, &lowest, &highest) &&
         CALL(hipStreamCreateWithPriority, error, (hipStream_t *)&scope->stream.handle,
              scope->stream.is_nonblocking ? hipStreamNonBlocking : hipStreamDefault, highest);
}

/* ROCm 5.6 to 6.0 copy the wrong rows of pinned memory unless they are told the direction. */
bool ru_device_queue_copy(const ru_device_scope *scope, ru_device_rows rows,
                          ru_device_error *error) {
  hipMemcpyKind direction = rows.to_device ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost;
  if (rows.count == 1)
    return CALL(hipMemcpyAsync, error, rows.to, rows.from, rows.bytes, direction,
                scope->stream.handle);
  return CALL(hipMemcpy2DAsync, error, rows.to, rows.to_pitch, rows.from, rows.from_pitch,
              rows.bytes, rows.count, direction, scope->stream.handle);
}

bool ru_device_queue_batch(const ru_device_scope *scope, ru_device_batch *batch) {
  ru_device_error ignored;
  return CALL(copy_batch, &ignored, batch->to, batch->from, batch->bytes, batch->count, NULL, NULL,
              0, &(size_t){0}, scope->stream.handle);
}

/* Before 6.1, ROCm refuses to wait for any stream while another is captured, even in the relaxed
 * mode. A copy that blocks waits for its stream too, and is not refused. */
bool ru_device_wait_for_copies(const ru_device_scope *scope, ru_device_error *error) {
  hipError_t code = hipStreamSynchronize(scope->stream.handle);
  if (ru_hip_succeeded("hipStreamSynchronize", code, error))
    return true;
  char byte = 0;
  return code == hipErrorStreamCaptureUnsupported && scope->stream.handle &&
         CALL(hipMemcpyWithStream, error, &byte, markers[scope->device].byte, 1,
              hipMemcpyDeviceToHost, scope->stream.handle);
}

void ru_device_wait_for_all(const ru_device_scope *scope) {
  (void)scope;
  ru_device_error ignored;
  (void)ru_hip_succeeded("hipDeviceSynchronize", hipDeviceSynchronize(), &ignored);
}

const char ru_device_how_to_wait[] = "hipStreamSynchronize on its stream";

bool ru_device_pin(const ru_device_scope *scope, void *memory, size_t bytes) {
  (void)scope;
  ru_device_error ignored;
  return CALL(hipHostRegister, &ignored, memory, bytes, hipHostRegisterPortable);
}
