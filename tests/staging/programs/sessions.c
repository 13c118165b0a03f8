/* A program that never calls MPI_Init, and so has no world for staging's errors. */
#include "gpu_memory.h"

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "ring", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  int *receive = gpu_allocate(SIM_PLAIN, sizeof(int));
  const int numbers[] = {rank, rank};
  int codes[2];
  for (int count = 1; count <= 2; count++) { /* the second is more than the allocation holds */
    MPI_Request request;
    MPI_Irecv(receive, count, MPI_INT, 1 - rank, 0, comm, &request);
    MPI_Send(numbers, count, MPI_INT, 1 - rank, 0, comm);
    codes[count - 1] = MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  int got = *(const int *)sim_backing(receive);
  printf("rank %d got %d, with the codes %d and %d\n", rank, got, codes[0], codes[1]);
  /* This request and its type's layout are still staging's when the session ends. */
  MPI_Datatype spread;
  MPI_Request freed;
  MPI_Type_vector(2, 1, 2, MPI_INT, &spread);
  MPI_Type_commit(&spread);
  if (rank == 0) {
    MPI_Issend(gpu_allocate(SIM_PLAIN, 3 * sizeof(int)), 1, spread, 1, 0, comm, &freed);
    MPI_Request_free(&freed);
  } else {
    usleep(200000);
    MPI_Recv((int[2]){0}, 2, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  }
  MPI_Type_free(&spread);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
  return got != 1 - rank || codes[0] != MPI_SUCCESS || codes[1] == MPI_SUCCESS;
}
