/* The calls by which test programs use the simulated GPU in a Level Zero build. They stand for the
 * program's own SYCL runtime, which has a device for each queue and not a current one. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int simError_t;
typedef void *simStream_t;
enum { simSuccess, simMemcpyDefault = 4, simMemAttachGlobal = 0, simStreamNonBlocking = 1 };
enum { simErrorNotReady = 600 };

int simSetDevice(int device);
int simGetDevice(int *device);
int simGetDeviceCount(int *count);
int simMalloc(void **pointer, size_t size);
int simMallocAsync(void **pointer, size_t size, void *stream);
int simMallocManaged(void **pointer, size_t size, unsigned flags);
int simFree(void *pointer);
int simMemcpyAsync(void *to, const void *from, size_t size, int direction, simStream_t stream);
int simHostRegister(void *pointer, size_t size, unsigned flags);
int simMemcpy(void *to, const void *from, size_t size, int kind);
int simMemset(void *to, int value, size_t size);
int simStreamCreate(simStream_t *stream);
int simStreamCreateWithFlags(simStream_t *stream, unsigned flags);
int simStreamQuery(simStream_t stream);
int simStreamSynchronize(simStream_t stream);
int simDeviceSynchronize(void);
int simGetLastError(void);

#ifdef __cplusplus
}
#endif
