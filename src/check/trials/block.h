/* One allocation under test, with a half to receive into and a half to send from. */
#pragma once

#include "check/trials/decoy.h"
#include "device/device.h"
#include "settings/settings.h"

/* Where a block comes from. */
typedef struct ru_source {
  bool on_host; /* host memory, as the control that shows whether MPI works at all */
  runup_memory memory;
  const ru_allocator *allocator; /* for RUNUP_MEMORY_PROGRAM; plain memory if it is empty */
  bool keep; /* never free it, since this MPI would go on using its IPC handle */
} ru_source;

typedef struct ru_block {
  ru_source source;
  void *allocation;
  size_t bytes;
  char *receive, *send; /* each starts a page */
  ru_decoy decoy;       /* over both */
} ru_block;

/* Each half gets nearly half of bytes: up to two pages go to alignment. */
bool ru_block_allocate(ru_block *block, ru_source source, size_t bytes, ru_device_error *error);

/* Installs the decoy where that is possible and wanted, and then returns RU_SIDE_RESERVED. */
ru_host_side ru_block_add_decoy(ru_block *block, bool decoy_wanted);

/* Accepts a block that is zeroed, or whose allocation failed. */
void ru_block_release(ru_block *block);
