/* Notices: small facts that a process leaves for this user's other processes on its node. Each is
 * the name of an abstract Unix socket, so it needs no file and goes away with its process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct ru_notice {
  uint64_t key; /* of the processes that it is meant for */
  int number;
  uint64_t value;
} ru_notice;

/* Returns a descriptor, and the notice lasts until that is closed. Otherwise -1, with errno
 * EADDRINUSE if the same notice is there already. */
int ru_notice_post(ru_notice notice);

/* Calls `found` for each notice with this key, whoever has posted it. */
void ru_notices_list(uint64_t key, void (*found)(void *context, ru_notice notice), void *context);

bool ru_notice_is_from_this_user(ru_notice notice);

/* Whether this user's process is at the other end of a connected Unix socket. */
bool ru_peer_is_this_user(int socket);
