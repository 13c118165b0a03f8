/* A halo exchange on a ring of cells. One binary runs on any MPI: runup puts the halo buffers in
 * device memory where MPI can send that, and in host memory where it cannot. */
#include <mpi.h>
#include <runup/runup.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 120, COLUMNS = 512, STEPS = 20, ROW_BYTES = COLUMNS * sizeof(unsigned) };
typedef unsigned row[COLUMNS];

/* This rank's rows, between two halo rows. A real solver keeps them on the device and updates them
 * in a kernel; the copies below take device and host pointers alike. */
static row field[ROWS + 2], next[ROWS + 2];

static void require(runup_status status) {
  if (status == RUNUP_OK)
    return;
  fprintf(stderr, "%s\n", runup_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void shift(const row edge, int to, row halo, int from, runup_buffer *out, runup_buffer *in) {
  require(runup_buffer_copy_in(out, 0, edge, ROW_BYTES));
  MPI_Sendrecv(runup_buffer_data(out), COLUMNS, MPI_UNSIGNED, to, 0, runup_buffer_data(in), COLUMNS,
               MPI_UNSIGNED, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  require(runup_buffer_copy_out(in, 0, halo, ROW_BYTES));
}

static void update(int rows) {
  for (int i = 1; i <= rows; i++)
    for (int j = 0; j < COLUMNS; j++)
      next[i][j] = 3 * field[i - 1][j] + (field[i][j] >> 1) + 5 * field[i + 1][j];
  for (int i = 1; i <= rows; i++)
    for (int j = 0; j < COLUMNS; j++)
      field[i][j] = next[i][j];
}

/* Returns this rank's share of the checksum. */
static unsigned solve(int rank, int size, runup_buffer *out, runup_buffer *in) {
  int first = ROWS * rank / size;
  int rows = ROWS * (rank + 1) / size - first;
  int above = (rank + size - 1) % size;
  int below = (rank + 1) % size;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < COLUMNS; j++)
      field[i + 1][j] = (unsigned)((first + i) * COLUMNS + j);

  for (int step = 0; step < STEPS; step++) {
    shift(field[1], above, field[rows + 1], below, out, in);
    shift(field[rows], below, field[0], above, out, in);
    update(rows);
  }

  unsigned sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < COLUMNS; j++)
      sum += field[i + 1][j] * (unsigned)(2 * ((first + i) * COLUMNS + j) + 1);
  return sum;
}

int main(int argc, char **argv) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.falls_back = 1;
  runup_status status = runup_init(&argc, &argv, &options);
  const runup_info *info = runup_query();
  if (status != RUNUP_OK || info->size > ROWS) {
    fprintf(stderr, "%s\n", status != RUNUP_OK ? runup_last_error() : "more ranks than rows");
    runup_finalize();
    return EXIT_FAILURE;
  }

  runup_buffer *out = NULL;
  runup_buffer *in = NULL;
  require(runup_buffer_create(ROW_BYTES, &out));
  require(runup_buffer_create(ROW_BYTES, &in));
  unsigned share = solve(info->self->rank, info->size, out, in);
  unsigned checksum = 0;
  MPI_Reduce(&share, &checksum, 1, MPI_UNSIGNED, MPI_SUM, 0, MPI_COMM_WORLD);
  if (info->self->rank == 0)
    printf("checksum %08x with %s buffers\n", checksum,
           runup_buffer_on_device(out) ? "device" : "host");
  runup_buffer_destroy(in);
  runup_buffer_destroy(out);
  return runup_finalize();
}
