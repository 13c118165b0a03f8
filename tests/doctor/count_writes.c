/* Runs its arguments with a stdout that keeps each write apart, and says how many end mid-line. */
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int ends[2];
  if (argc < 2 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return 1;
  if (fork() == 0) {
    dup2(ends[1], STDOUT_FILENO);
    execv(argv[1], argv + 1);
    _exit(1);
  }
  close(ends[1]);
  static char piece[1 << 16];
  int writes = 0;
  int partial = 0;
  for (ssize_t bytes; (bytes = read(ends[0], piece, sizeof piece)) > 0; writes++)
    partial += piece[bytes - 1] != '\n';
  int status = 1;
  wait(&status);
  printf("%d writes, %d of part of a line\n", writes, partial);
  return status != 0;
}
