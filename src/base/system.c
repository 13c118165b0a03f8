#include "base/system.h"

#include "base/text.h"

#include <errno.h>
#include <link.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void ru_read_line(const char *path, const char *prefix, char *text, size_t capacity) {
  text[0] = '\0';
  FILE *file = fopen(path, "re");
  if (!file)
    return;
  char *line = NULL;
  size_t line_capacity = 0;
  while (!text[0] && getline(&line, &line_capacity, file) > 0) {
    if (!ru_starts_with(line, prefix))
      continue;
    ru_span rest = ru_trim(line + strlen(prefix));
    ru_format(text, capacity, "%.*s", (int)rest.length, rest.start);
  }
  free(line);
  (void)fclose(file);
}

void ru_host_name(char name[RU_HOST_NAME_SIZE]) {
  memset(name, 0, RU_HOST_NAME_SIZE);
  gethostname(name, RU_HOST_NAME_SIZE - 1);
  ru_make_printable(name);
}

uint64_t ru_host_key(void) {
  char name[RU_HOST_NAME_SIZE];
  char boot_id[64] = "";
  ru_host_name(name);
  ru_read_line("/proc/sys/kernel/random/boot_id", "", boot_id, sizeof boot_id);
  return ru_hash(ru_hash(RU_HASH_START, name), boot_id);
}

static int has_name_part(struct dl_phdr_info *library, size_t size, void *name_part) {
  (void)size;
  const char *slash = strrchr(library->dlpi_name, '/');
  return strstr(slash ? slash : library->dlpi_name, *(const char **)name_part) != NULL;
}

bool ru_library_is_loaded(const char *name_part) {
  return dl_iterate_phdr(has_name_part, &name_part) != 0;
}

typedef struct library_search {
  const char *start;
  char *path;
} library_search;

static int resolve_if_named(struct dl_phdr_info *library, size_t size, void *context) {
  (void)size;
  library_search *search = context;
  const char *slash = strrchr(library->dlpi_name, '/');
  if (slash && ru_starts_with(slash + 1, search->start))
    search->path = realpath(library->dlpi_name, NULL);
  return search->path != NULL;
}

char *ru_real_path_of_library(const char *start) {
  library_search search = {start, NULL};
  dl_iterate_phdr(resolve_if_named, &search);
  return search.path;
}

void ru_wait_until_stderr_is_read(void) {
  enum { LONGEST_WAIT = 2, PAUSE_AFTER_GIVING_UP = 60 };
  static atomic_long next_wait;
  struct stat file;
  if (ru_now() < (double)next_wait || fstat(STDERR_FILENO, &file) != 0 || !S_ISFIFO(file.st_mode))
    return;
  double deadline = ru_now() + LONGEST_WAIT;
  int unread = 0;
  while (ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0 && ru_now() < deadline)
    poll(NULL, 0, 1);
  if (unread > 0)
    next_wait = (long)deadline + PAUSE_AFTER_GIVING_UP;
}

void ru_write_fatal_message(const char *message) {
  while (write(STDERR_FILENO, message, strlen(message)) < 0 && errno == EINTR)
    continue;
  ru_wait_until_stderr_is_read();
}

double ru_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

uint64_t ru_hash_bytes(uint64_t hash, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
  return hash;
}

uint64_t ru_hash(uint64_t hash, const char *text) {
  return ru_hash_bytes(hash, text, strlen(text) + 1);
}
