/* Counts, through the profiling interface, what runup_init and runup_finalize ask of MPI, and
 * prints the most that any rank did. A collective's bytes are those of this rank's own buffers. */
#include "expect.h"

#include <mpi.h>

enum { COLLECTIVES, COLLECTIVE_BYTES, MESSAGES, MESSAGE_BYTES, FIGURES };
static long figures[FIGURES];

static long bytes_of(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return (long)count * size;
}

static long size_of(MPI_Comm comm) {
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return size;
}

static bool is_root(int root, MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank == root;
}

static void note(int kind, long bytes) {
  figures[kind]++;
  figures[kind + 1] += bytes;
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *copy, MPI_Request *request) {
  note(COLLECTIVES, 0);
  return PMPI_Comm_idup(comm, copy, request);
}

int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm *part) {
  note(COLLECTIVES, 0);
  return PMPI_Comm_split(comm, colour, key, part);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *part) {
  note(COLLECTIVES, 0);
  return PMPI_Comm_split_type(comm, type, key, info, part);
}

int MPI_Allreduce(const void *own, void *all, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm) {
  note(COLLECTIVES, bytes_of(count, type));
  return PMPI_Allreduce(own, all, count, type, operation, comm);
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  note(COLLECTIVES, bytes_of(count, type));
  return PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Gather(const void *own, int count, MPI_Datatype type, void *all, int each,
               MPI_Datatype each_type, int root, MPI_Comm comm) {
  note(COLLECTIVES, bytes_of(count, type) * (is_root(root, comm) ? size_of(comm) : 1));
  return PMPI_Gather(own, count, type, all, each, each_type, root, comm);
}

int MPI_Allgather(const void *own, int count, MPI_Datatype type, void *all, int each,
                  MPI_Datatype each_type, MPI_Comm comm) {
  note(COLLECTIVES, bytes_of(each, each_type) * size_of(comm));
  return PMPI_Allgather(own, count, type, all, each, each_type, comm);
}

int MPI_Sendrecv(const void *sent, int count, MPI_Datatype type, int to, int tag, void *received,
                 int received_count, MPI_Datatype received_type, int from, int received_tag,
                 MPI_Comm comm, MPI_Status *status) {
  note(MESSAGES, bytes_of(count, type));
  return PMPI_Sendrecv(sent, count, type, to, tag, received, received_count, received_type, from,
                       received_tag, comm, status);
}

int MPI_Isend(const void *sent, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  note(MESSAGES, bytes_of(count, type));
  return PMPI_Isend(sent, count, type, to, tag, comm, request);
}

int MPI_Finalize(void) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Allreduce(MPI_IN_PLACE, figures, FIGURES, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  EXPECT(figures[COLLECTIVES] > 0 && figures[MESSAGES] > 0);
  if (rank == 0)
    printf("traffic: %ld collectives of %ld bytes, %ld messages of %ld bytes\n",
           figures[COLLECTIVES], figures[COLLECTIVE_BYTES], figures[MESSAGES],
           figures[MESSAGE_BYTES]);
  return PMPI_Finalize();
}

int main(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && runup_has(RUNUP_CAP_DEVICE_MPI));
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
