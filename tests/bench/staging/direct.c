/* What the library adds to a call that it does not stage. */
#include "bench.h"

#include "device/device.h"

#include <stdio.h>

/* These two calls move nothing, so their time is short and steady. */
static void in_mpi(void *buffer) {
  MPI_Request request = MPI_REQUEST_NULL;
  own.Send_init(buffer, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
  own.Request_free(&request);
}

static void through_the_library(void *buffer) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Send_init(buffer, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
  own.Request_free(&request);
}

static void in_mpi_with_a_query(void *buffer) {
  ru_device_locate(buffer);
  in_mpi(buffer);
}

/* Any call but a simple message takes the long way through the library. On one rank, this moves
 * nothing either. */
static void broadcast_with_a_query(void *buffer) {
  ru_device_locate(buffer);
  own.Bcast(buffer, 1, MPI_INT, 0, MPI_COMM_SELF);
}

static void broadcast_through_the_library(void *buffer) {
  MPI_Bcast(buffer, 1, MPI_INT, 0, MPI_COMM_SELF);
}

static void measure(const char *name, void *buffer) {
  double query = compare(in_mpi, in_mpi_with_a_query, buffer).difference;
  double message = compare(in_mpi_with_a_query, through_the_library, buffer).difference;
  double collective =
      compare(broadcast_with_a_query, broadcast_through_the_library, buffer).difference;
  if (peer == 1)
    printf(
        "%s: beside one pointer query of %.0f ns, a message pays %.0f ns and a broadcast %.0f ns\n",
        name, 1e9 * query, 1e9 * message, 1e9 * collective);
}

void measure_direct_calls(void) {
  static int on_host;
  measure("Host buffer", &on_host);
  measure("Device buffer", gpu_allocate_plain(sizeof(int)));
}
