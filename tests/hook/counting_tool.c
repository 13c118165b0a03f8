/* A tracing tool. Like real ones, it cannot take a call before its own MPI_Init has returned. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_started;
static int starts;
static char calls[256];

static void note(const char *call) {
  if (!has_started)
    abort();
  size_t length = strlen(calls);
  (void)snprintf(calls + length, sizeof calls - length, " %s", call);
}

int MPI_Init(int *argc, char ***argv) {
  starts++;
  int code = PMPI_Init(argc, argv);
  has_started = true;
  return code;
}

int MPI_Finalize(void) {
  printf("the tool saw %d start, and:%s.\n", starts, calls);
  return PMPI_Finalize();
}

#define COUNT(name, parameters, arguments)                                                         \
  int MPI_##name parameters {                                                                      \
    note(#name);                                                                                   \
    return PMPI_##name arguments;                                                                  \
  }

// clang-format off
COUNT(Allreduce, (const void *s, void *r, int n, MPI_Datatype t, MPI_Op o, MPI_Comm c), (s, r, n, t, o, c))
COUNT(Bcast, (void *b, int n, MPI_Datatype t, int r, MPI_Comm c), (b, n, t, r, c))
COUNT(Barrier, (MPI_Comm c), (c))
COUNT(Isend, (const void *b, int n, MPI_Datatype t, int r, int g, MPI_Comm c, MPI_Request *q), (b, n, t, r, g, c, q))
COUNT(Wait, (MPI_Request *q, MPI_Status *s), (q, s))
COUNT(Comm_idup, (MPI_Comm c, MPI_Comm *m, MPI_Request *q), (c, m, q))
COUNT(Comm_split, (MPI_Comm c, int o, int k, MPI_Comm *m), (c, o, k, m))
COUNT(Comm_free, (MPI_Comm *c), (c))
COUNT(Comm_set_attr, (MPI_Comm c, int k, void *v), (c, k, v))
COUNT(Type_commit, (MPI_Datatype *t), (t))
// clang-format on
