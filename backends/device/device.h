/* The GPU runtime. A build links one of host.c, cuda.c and hip.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum ru_vendor { RU_VENDOR_NONE, RU_VENDOR_NVIDIA, RU_VENDOR_AMD } ru_vendor;

typedef struct ru_device_traits {
  ru_vendor vendor;
  const char *name;  /* "cuda" */
  const char *label; /* "CUDA" */
  /* The variables that hide devices, in the order they apply, ending with NULL. */
  const char *const *masks;
  bool has_contexts; /* choosing device 0 can be told from not choosing */
  bool takes_decoy;  /* the host side of device memory may be an empty reservation */
} ru_device_traits;

extern const ru_device_traits ru_backend;

typedef enum ru_device_fault {
  RU_FAULT_OTHER,
  RU_FAULT_NO_BACKEND,
  RU_FAULT_NO_DRIVER,
  RU_FAULT_STUB_DRIVER,
  RU_FAULT_OLD_DRIVER,
  RU_FAULT_DRIVER_MISMATCH,
  RU_FAULT_NOT_READY,
  RU_FAULT_NO_DEVICE,
  RU_FAULT_MPS,
  RU_FAULT_UNAVAILABLE,
  RU_FAULT_OUT_OF_MEMORY,
  RU_FAULT_RUNTIME_DEAD /* an MPI that uses this runtime would die in MPI_Init */
} ru_device_fault;

typedef struct ru_device_error {
  ru_device_fault fault;
  char text[160]; /* the call, and the runtime's own words */
} ru_device_error;

typedef enum ru_compute_mode {
  RU_MODE_SHARED,
  RU_MODE_EXCLUSIVE,
  RU_MODE_PROHIBITED
} ru_compute_mode;

typedef struct ru_device {
  char name[96];
  char uuid[48];
  char pci[24];
  char architecture[48]; /* AMD's has features too: "gfx90a:sramecc+:xnack-" */
  int major, minor;
  size_t memory_bytes;
  ru_compute_mode mode;
  bool integrated;
} ru_device;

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
/* The calling thread's device, or -1 if it has chosen none. Without contexts that shows as 0. */
int ru_device_current(void);
bool ru_device_has_context(int ordinal);

/* Makes the device current in this thread, with its context. */
bool ru_device_bind(int ordinal, ru_device_error *error);

bool ru_device_allocate(ru_allocation kind, size_t bytes, void **memory, ru_device_error *error);
void ru_device_release(ru_allocation kind, void *memory);

/* Between any kinds of memory. The device is idle before the copy and after it. */
bool ru_device_copy(void *target, const void *source, size_t bytes, ru_device_error *error);
