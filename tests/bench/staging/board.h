/* The file that staging_bench shares with the ranks of its three jobs. A job sleeps until its turn,
 * so that the jobs meet the same quick and slow spells of the machine. */
#pragma once

#include <fcntl.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { STAGED, AWARE, BY_HAND, WAYS };
typedef enum order { BEGIN, RUN, END, QUIT } order;

typedef struct board {
  sem_t turns[WAYS][2], done;
  order order;
  int kind, runs;
  /* Rank 0's answers, for one run. The counts are -1 on a real GPU. */
  double seconds, copies, waits;
  _Atomic bool has_wrong_bytes;
} board;

/* NULL on failure. */
static inline board *map_board(const char *path) {
  int file = open(path, O_RDWR | O_CLOEXEC);
  void *mapped = file >= 0 && ftruncate(file, sizeof(board)) == 0
                     ? mmap(NULL, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  return mapped == MAP_FAILED ? NULL : mapped;
}

/* False after two minutes, since the other side has then died. */
static inline bool await(sem_t *semaphore) {
  return sem_timedwait(semaphore, &(struct timespec){.tv_sec = time(NULL) + 120}) == 0;
}
