/* A serial program, and with STUB the stand-in for MPI that it links. Its handles are its own.
 * With SOLVER and USES_SOLVER, the program is split into a library and its caller. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Allreduce(const int *own, int *sum, int count, int type, int operation, int comm);
int MPI_Finalize(void);
int solve(int argc, char **argv);

#ifdef STUB
int MPI_Init(int *argc, char ***argv) {
  (void)argc, (void)argv;
  return 0;
}

int MPI_Allreduce(const int *own, int *sum, int count, int type, int operation, int comm) {
  *sum = *own + count + type + operation + comm;
  return 0;
}

int MPI_Finalize(void) {
  return 0;
}
#else
#ifndef USES_SOLVER
int solve(int argc, char **argv) {
  int sum = 0;
  int failed = MPI_Init(&argc, &argv) || MPI_Allreduce(&(int){10}, &sum, 1, 2, 3, 4);
  printf("the stub gave %d\n", sum);
  return failed || MPI_Finalize();
}
#endif

#ifndef SOLVER
int main(int argc, char **argv) {
  return solve(argc, argv);
}
#endif
#endif
