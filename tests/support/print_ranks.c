/* Prints, from rank 0 and in rank order, each rank's host, node size and the variables named. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE = 256, MOST_RANKS = 16 };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  int node_size = 0;
  MPI_Comm node;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &node_size);
  MPI_Comm_free(&node);
  if (size > MOST_RANKS)
    MPI_Abort(MPI_COMM_WORLD, 1);

  char line[LINE] = "";
  gethostname(line, LINE / 2);
  snprintf(line + strlen(line), LINE - strlen(line), "/%d", node_size);
  for (int i = 1; i < argc; i++) {
    const char *value = getenv(argv[i]);
    snprintf(line + strlen(line), LINE - strlen(line), " %s", value ? value : "unset");
  }

  char lines[MOST_RANKS * LINE];
  MPI_Gather(line, LINE, MPI_CHAR, lines, LINE, MPI_CHAR, 0, MPI_COMM_WORLD);
  for (int i = 0; rank == 0 && i < size; i++)
    printf("%d: %s\n", i, lines + i * LINE);
  return MPI_Finalize();
}
