/* The decoy. A device buffer's addresses also exist for the CPU: that is its host side. Often they
 * are empty pages that the CPU may not touch. The decoy opens those pages, so that an MPI that
 * reads the buffer on the CPU gets wrong bytes instead of crashing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef enum ru_host_side {
  RU_SIDE_CLOSED,     /* the CPU would fault, and nothing can be done about it */
  RU_SIDE_ACCESSIBLE, /* the CPU reaches the real bytes */
  RU_SIDE_RESERVED,   /* anonymous, private and no-access: fit for the decoy */
  RU_SIDE_UNPINNABLE  /* the CPU reaches the real bytes, but the kernel's copies fail on them */
} ru_host_side;

/* maps is in the format of /proc/self/maps, which does not show what can be pinned. */
ru_host_side ru_host_side_in(FILE *maps, uintptr_t start, size_t bytes);
ru_host_side ru_host_side_of(const void *start, size_t bytes);

typedef struct ru_decoy {
  char *start; /* whole pages */
  size_t bytes;
  bool installed;
  bool sees_touches; /* false where the kernel calls every page resident, as some sandboxes do */
} ru_decoy;

/* The range must be RU_SIDE_RESERVED. */
void ru_decoy_install(ru_decoy *decoy);

/* Closes an installed decoy until the CPU touches it, so that the kernel cannot pin its pages
 * meanwhile. This needs the crash guard; without it the decoy stays open. */
void ru_decoy_close_until_touched(ru_decoy *decoy);
void ru_decoy_open(ru_decoy *decoy);

/* Whether the CPU has touched the pages since the last call. */
bool ru_decoy_was_touched(ru_decoy *decoy);

/* Leaves the pages as they were found. Does nothing unless the decoy is installed. */
void ru_decoy_remove(ru_decoy *decoy);
