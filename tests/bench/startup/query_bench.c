/* The cost of runup_has, beside that of a trivial call into the C library. */
#include "figures.h"

#include <runup/runup.h>

enum { CALLS = 100000000 };

int main(void) {
  int (*volatile absolute)(int) = abs;
  volatile int sink = 0;
  double began = now_ms();
  for (int i = 0; i < CALLS; i++)
    sink = runup_has((runup_capability)(i & 7));
  double asked = now_ms();
  for (int i = 0; i < CALLS; i++)
    sink = absolute(i & 7);
  double ours = (asked - began) * 1e6 / CALLS;
  double theirs = (now_ms() - asked) * 1e6 / CALLS;
  (void)sink;
  printf("runup_has %.2f ns, abs %.2f ns, ratio %.2f\n", ours, theirs, ours / theirs);
  return EXIT_SUCCESS;
}
