/* What the operating system says about this process and its machine. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RU_HOST_NAME_SIZE = 72, RU_CPU_LIST_SIZE = 256 };

void ru_host_name(char name[RU_HOST_NAME_SIZE]);

/* Equal for the processes of one host. It covers the boot id, since nodes may share a name. */
uint64_t ru_host_key(void);

/* The rest of the file's first line that starts with prefix, trimmed; else "". */
void ru_read_line(const char *path, const char *prefix, char *text, size_t capacity);

/* Whether the file name of a loaded library contains this text. */
bool ru_library_is_loaded(const char *name_part);

/* Of the first loaded library whose file name starts so, for the caller to free; else NULL. That
 * path has the whole version, and shows through a site's links. */
char *ru_real_path_of_library(const char *start);

/* Returns once the launcher has read what this process wrote to stderr, since Hydra drops unread
 * text when a rank aborts. It gives up after 2 s, and then does not wait again for a minute, so
 * that a stalled reader costs little. This is safe in a signal handler. */
void ru_wait_until_stderr_is_read(void);

/* Writes to stderr, and then waits in that way. It too is safe in a signal handler. */
void ru_write_fatal_message(const char *message);

/* Monotonic seconds. */
double ru_now(void);

#define RU_HASH_START UINT64_C(0xcbf29ce484222325)
/* FNV-1a, continued over text and its terminator. */
uint64_t ru_hash(uint64_t hash, const char *text);
uint64_t ru_hash_bytes(uint64_t hash, const void *bytes, size_t size);
