#include "check/trials/decoy.h"

#include "guard/crash_guard.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct mapping {
  uintptr_t start, end;
  ru_host_side side;
} mapping;

/* "start-end perms offset device inode name" */
static mapping parse_mapping(const char *line) {
  char *rest = NULL;
  mapping found = {.start = (uintptr_t)strtoumax(line, &rest, 16), .side = RU_SIDE_CLOSED};
  found.end = (uintptr_t)strtoumax(rest + (*rest == '-'), &rest, 16);
  char permissions[5] = "";
  char inode[24] = "";
  if (sscanf(rest, "%4s %*s %*s %23s", permissions, inode) != 2)
    return found;
  if (strncmp(permissions, "rw", 2) == 0)
    found.side = RU_SIDE_ACCESSIBLE;
  else if (strcmp(permissions, "---p") == 0 && strcmp(inode, "0") == 0)
    found.side = RU_SIDE_RESERVED;
  return found;
}

ru_host_side ru_host_side_in(FILE *maps, uintptr_t start, size_t bytes) {
  uintptr_t covered = start;
  ru_host_side side = RU_SIDE_CLOSED;
  char *line = NULL;
  size_t capacity = 0;
  while (covered < start + bytes && getline(&line, &capacity, maps) > 0) {
    mapping next = parse_mapping(line);
    if (next.end <= covered)
      continue;
    if (next.start > covered || (covered > start && next.side != side))
      break;
    side = next.side;
    covered = next.end;
  }
  free(line);
  return covered >= start + bytes ? side : RU_SIDE_CLOSED;
}

/* MPI libraries copy large messages between the ranks of a node with this same call. Where a
 * sandbox forbids it, they cannot use it either. */
static bool kernel_can_pin(const void *address) {
  char byte = 0;
  struct iovec to = {&byte, 1};
  struct iovec from = {(void *)address, 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

ru_host_side ru_host_side_of(const void *start, size_t bytes) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps)
    return RU_SIDE_CLOSED;
  ru_host_side side = ru_host_side_in(maps, (uintptr_t)start, bytes);
  (void)fclose(maps);
  return side == RU_SIDE_ACCESSIBLE && !kernel_can_pin(start) ? RU_SIDE_UNPINNABLE : side;
}

/* A failure counts as resident. */
static bool any_page_is_resident(const ru_decoy *decoy) {
  unsigned char resident[2048];
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t stride = sizeof resident * page;
  for (size_t at = 0; at < decoy->bytes; at += stride) {
    size_t bytes = decoy->bytes - at < stride ? decoy->bytes - at : stride;
    if (mincore(decoy->start + at, bytes, resident) != 0)
      return true;
    for (size_t i = 0; i < bytes / page; i++)
      if (resident[i] & 1)
        return true;
  }
  return false;
}

void ru_decoy_install(ru_decoy *decoy) {
  /* After mlockall the kernel would fill the pages as they are opened, which would hide a touch. */
  munlock(decoy->start, decoy->bytes);
  decoy->installed = mprotect(decoy->start, decoy->bytes, PROT_READ | PROT_WRITE) == 0;
  decoy->sees_touches = decoy->installed && !any_page_is_resident(decoy);
}

void ru_decoy_close_until_touched(ru_decoy *decoy) {
  if (decoy->installed && ru_crash_guard_open_on_fault(decoy->start, decoy->bytes))
    mprotect(decoy->start, decoy->bytes, PROT_NONE);
}

void ru_decoy_open(ru_decoy *decoy) {
  if (decoy->installed)
    mprotect(decoy->start, decoy->bytes, PROT_READ | PROT_WRITE);
  ru_crash_guard_open_on_fault(NULL, 0);
}

bool ru_decoy_was_touched(ru_decoy *decoy) {
  if (!decoy->installed || !decoy->sees_touches || !any_page_is_resident(decoy))
    return false;
  /* Touched pages would hide the next touch. They are dropped only here, after MPI has failed. */
  madvise(decoy->start, decoy->bytes, MADV_DONTNEED);
  decoy->sees_touches = !any_page_is_resident(decoy);
  return true;
}

void ru_decoy_remove(ru_decoy *decoy) {
  if (decoy->installed)
    mprotect(decoy->start, decoy->bytes, PROT_NONE);
  decoy->installed = false;
}
