#include "base/notice.h"

#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define NAME_START "runup-%u-notice-%016" PRIx64 ":"

static socklen_t address_of(ru_notice notice, struct sockaddr_un *address) {
  *address = (struct sockaddr_un){.sun_family = AF_UNIX};
  char *name = address->sun_path + 1;
  ru_format(name, sizeof address->sun_path - 1, NAME_START "%d:%" PRIx64, (unsigned)geteuid(),
            notice.key, notice.number, notice.value);
  return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name));
}

static int new_socket(void) {
  return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* The socket listens only so that a reader can connect, and learn whose it is. */
int ru_notice_post(ru_notice notice) {
  struct sockaddr_un address;
  socklen_t size = address_of(notice, &address);
  int descriptor = new_socket();
  if (descriptor < 0 || (bind(descriptor, (struct sockaddr *)&address, size) == 0 &&
                         listen(descriptor, SOMAXCONN) == 0))
    return descriptor;
  int cause = errno;
  close(descriptor);
  errno = cause;
  return -1;
}

void ru_notices_list(uint64_t key, void (*found)(void *context, ru_notice notice), void *context) {
  /* A reader's connection is listed under the same name, but without these flags. */
  static const char listening[] = " 00010000 0005 ";
  char start[64];
  RU_FORMAT(start, " @" NAME_START, (unsigned)geteuid(), key);
  FILE *sockets = fopen("/proc/net/unix", "re");
  if (!sockets)
    return;
  for (char line[256]; fgets(line, sizeof line, sockets);) {
    char *rest = strstr(line, start);
    if (!rest || !strstr(line, listening))
      continue;
    ru_notice notice = {key, (int)strtol(rest + strlen(start), &rest, 10), 0};
    notice.value = strtoumax(rest + (*rest == ':'), NULL, 16);
    found(context, notice);
  }
  (void)fclose(sockets);
}

bool ru_notice_is_from_this_user(ru_notice notice) {
  struct sockaddr_un address;
  socklen_t size = address_of(notice, &address);
  int descriptor = new_socket();
  if (descriptor < 0)
    return false;
  bool ours = connect(descriptor, (struct sockaddr *)&address, size) == 0 &&
              ru_peer_is_this_user(descriptor);
  close(descriptor);
  return ours;
}

bool ru_peer_is_this_user(int socket) {
  struct ucred peer;
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}
