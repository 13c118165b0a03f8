#include "placement/meeting/meeting_socket.h"

#include "base/notice.h"
#include "base/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { ADDRESS_COUNT = 4, MAX_RETRIES = 250, RETRY_PAUSE_MS = 1 };

socklen_t ru_meeting_address(uint64_t key, int attempt, struct sockaddr_un *address) {
  *address = (struct sockaddr_un){.sun_family = AF_UNIX};
  int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                        "runup-%u-%016" PRIx64 "-%d", (unsigned)geteuid(), key, attempt);
  return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

typedef enum { LEADING, FOLLOWING, NOT_LISTENING, OTHER_USER, REFUSED } attempt_result;

static attempt_result bind_or_connect(int socket, uint64_t key, int attempt) {
  struct sockaddr_un address;
  socklen_t size = ru_meeting_address(key, attempt, &address);
  if (bind(socket, (struct sockaddr *)&address, size) == 0)
    return listen(socket, SOMAXCONN) == 0 ? LEADING : REFUSED;
  if (errno != EADDRINUSE)
    return REFUSED;
  if (connect(socket, (struct sockaddr *)&address, size) == 0)
    return ru_peer_is_this_user(socket) ? FOLLOWING : OTHER_USER;
  return errno == ECONNREFUSED || errno == EAGAIN ? NOT_LISTENING : OTHER_USER;
}

int ru_meeting_open(uint64_t key, bool *leading) {
  int retries = 0;
  for (int attempt = 0; attempt < ADDRESS_COUNT;) {
    int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0)
      return -1;
    attempt_result result = bind_or_connect(descriptor, key, attempt);
    *leading = result == LEADING;
    if (result == LEADING || result == FOLLOWING)
      return descriptor;
    close(descriptor);
    if (result == REFUSED)
      return -1;
    if (result == NOT_LISTENING && ++retries < MAX_RETRIES) {
      poll(NULL, 0, RETRY_PAUSE_MS); /* the leader is between bind and listen */
    } else {
      attempt++;
      retries = 0;
    }
  }
  return -1;
}

int ru_meeting_accept(int listener) {
  int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (client >= 0 && ru_peer_is_this_user(client))
    return client;
  if (client >= 0)
    close(client);
  if (client >= 0 || errno == ECONNABORTED || errno == EINTR)
    errno = EAGAIN;
  return -1;
}

bool ru_meeting_wait(struct pollfd *sockets, int count, double deadline) {
  const double longest_poll = 60;
  for (;;) {
    double left = deadline - ru_now();
    if (left <= 0)
      return false;
    int milliseconds = 1 + (int)(1000 * (left < longest_poll ? left : longest_poll));
    int ready = poll(sockets, (nfds_t)count, milliseconds);
    if (ready > 0 || (ready < 0 && errno != EINTR))
      return ready > 0;
  }
}

bool ru_meeting_send(int socket, ru_meeting_header header, const void *body, size_t size) {
  struct iovec parts[] = {{&header, sizeof header}, {(void *)body, size}};
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
  return sendmsg(socket, &message, MSG_NOSIGNAL) == (ssize_t)(sizeof header + size);
}

bool ru_meeting_receive(int socket, ru_meeting_header *header, void *body, size_t size) {
  struct iovec parts[] = {{header, sizeof *header}, {body, size}};
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
  return recvmsg(socket, &message, 0) == (ssize_t)(sizeof *header + size) &&
         !(message.msg_flags & MSG_TRUNC);
}
