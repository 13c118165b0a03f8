/* The meeting's socket: finding it, and whole messages with a deadline. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Goes before each request and answer. */
typedef struct {
  int32_t rank, size, outcome;
} ru_meeting_header;

/* A key has several addresses, to step past any that another user holds. */
socklen_t ru_meeting_address(uint64_t key, int attempt, struct sockaddr_un *address);

/* A listening socket (and it sets `leading`), or one connected to this user's leader, or -1. */
int ru_meeting_open(uint64_t key, bool *leading);

/* Returns a connection from this user; else -1, with errno EAGAIN if there is just none. */
int ru_meeting_accept(int listener);

/* Waits until one of `sockets` is ready. False once `deadline`, by ru_now, has passed. */
bool ru_meeting_wait(struct pollfd *sockets, int count, double deadline);

bool ru_meeting_send(int socket, ru_meeting_header header, const void *body, size_t size);

/* False unless a message of exactly this size was waiting. */
bool ru_meeting_receive(int socket, ru_meeting_header *header, void *body, size_t size);
