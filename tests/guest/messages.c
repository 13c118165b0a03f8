/* The program's own messages and output, while runup starts. */
#include "scenario.h"

#include <fcntl.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

static int start_mpi(void) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static void wildcard_receive(void) {
  int rank = start_mpi();
  int received = -1;
  int done = 0;
  MPI_Request request;
  PMPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && runup_has(RUNUP_CAP_DEVICE_MPI));
  PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
  EXPECT(!done);
  MPI_Barrier(MPI_COMM_WORLD);
  PMPI_Send(&rank, 1, MPI_INT, (rank + 1) % 3, 5, MPI_COMM_WORLD);
  PMPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(received == (rank + 2) % 3);
  EXPECT(runup_finalize() == RUNUP_OK);
  MPI_Finalize();
}

/* Neither rank may return, so an alarm ends the job. */
static void rank_without_runup(void) {
  int one = 1;
  int sum = 0;
  int rank = start_mpi();
  alarm(3);
  if (rank == 0)
    runup_init(NULL, NULL, NULL);
  else
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  (void)fprintf(stderr, "rank %d returned, with the sum %d\n", rank, sum);
}

static int output_pipe[2];
static char marker[256];

static void *read_late(void *unused) {
  char text[4096];
  poll(&(struct pollfd){output_pipe[0], POLLIN, 0}, 1, -1);
  usleep(100000);
  close(creat(marker, 0600));
  while (read(output_pipe[0], text, sizeof text) > 0)
    continue;
  return unused;
}

/* A thread of rank 0 stands for a slow launcher. Any rank may abort once init has failed, so by
 * then the launcher must have the message. */
static void error_is_read_first(void) {
  bool prints = start_mpi() == 0;
  int saved_stderr = dup(STDERR_FILENO);
  pthread_t reader = {0};
  (void)snprintf(marker, sizeof marker, "%s/error-was-read", getenv("TMPDIR"));
  if (prints && EXPECT(pipe(output_pipe) == 0)) {
    dup2(output_pipe[1], STDERR_FILENO);
    close(output_pipe[1]);
    pthread_create(&reader, NULL, read_late, NULL);
  }
  runup_status status = runup_init(NULL, NULL, NULL);
  bool was_read = access(marker, F_OK) == 0;
  dup2(saved_stderr, STDERR_FILENO);
  if (prints)
    pthread_join(reader, NULL);
  EXPECT(status != RUNUP_OK && was_read);
  runup_finalize();
  MPI_Finalize();
}

int main(int argc, char **argv) {
  static const scenario scenarios[] = {{"wildcard-receive", wildcard_receive},
                                       {"rank-without-runup", rank_without_runup},
                                       {"error-is-read-first", error_is_read_first},
                                       {0}};
  return run_scenario(scenarios, argv[argc > 0]);
}
