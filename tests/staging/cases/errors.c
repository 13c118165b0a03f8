/* Calls that fail. */
#include "cases.h"

#include <setjmp.h>
#include <unistd.h>

static void too_long_a_message(void) {
  int *buffer = count_up(SIM_PLAIN, 8, rank * 100);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (rank == 0) {
    MPI_Send(buffer, 8, MPI_INT, peer, 0, MPI_COMM_WORLD);
    return;
  }
  EXPECT(is_error(MPI_Recv(buffer, 4, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                  MPI_ERR_TRUNCATE));
  EXPECT(GPU(DeviceSynchronize)() == 0 && counts_up(buffer + 4, 4, 104));
}

/* MPI_Waitany may free the second request too, and report only the first. */
static void two_messages_are_too_long(void) {
  int *buffer = count_up(SIM_PLAIN, 16, rank * 100);
  MPI_Request requests[2];
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  for (int i = 0; rank == 1 && i < 2; i++)
    MPI_Irecv(buffer + (8 * i), 4, MPI_INT, peer, i, MPI_COMM_WORLD, &requests[i]);
  for (int i = 0; rank == 0 && i < 2; i++)
    MPI_Ssend(buffer + (8 * i), 8, MPI_INT, peer, i, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0, index = 0; rank == 1 && i < 2; i++)
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
  for (int at = 0; rank == 1 && at < 16; at += 8)
    EXPECT(counts_up(buffer + at, 4, at) && counts_up(buffer + at + 4, 4, 104 + at));
}

static void past_the_allocation(void) {
  int *buffer = count_up(SIM_PLAIN, 8, 0);
  MPI_Datatype column;
  MPI_Type_vector(4, 1, 2000, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  EXPECT(MPI_Send(buffer, 9, MPI_INT, peer, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
  EXPECT(MPI_Send(buffer, 1, column, peer, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
  MPI_Type_free(&column);
}

/* The message is longer than the allocation. Rank 0 finds that in the sum, and must still take part
 * in it. */
static void freed_receive_cannot_be_copied(void) {
  static const int too_many[9];
  MPI_Request request;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (rank == 0) {
    MPI_Irecv(count_up(SIM_PLAIN, 8, 0), 9, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    MPI_Send(NULL, 0, MPI_INT, peer, 1, MPI_COMM_WORLD);
  } else {
    MPI_Recv(NULL, 0, MPI_INT, peer, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(200000); /* so that rank 0 is in the sum */
    MPI_Ssend(too_many, 9, MPI_INT, peer, 0, MPI_COMM_WORLD);
  }
  int sum = 1;
  int code = MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT(sum == 2 && (code == MPI_SUCCESS) == (rank == 1));
}

static jmp_buf after_error;

static void jump_out(MPI_Comm *comm, int *code, ...) {
  (void)comm, (void)code;
  longjmp(after_error, 1);
}

/* A call that MPI refuses leaves its buffer alone, and its host memory for the next. */
static void handler_does_not_return(void) {
  enum { COUNT = 1 << 18 };
  static int *buffer;
  static int round;
  buffer = count_up(SIM_PLAIN, COUNT, 3);
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(jump_out, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  (void)setjmp(after_error);
  MPI_Status status;
  MPI_Status_set_elements(&status, MPI_INT, COUNT);
  MPI_Status_set_cancelled(&status, 0);
  if (round++ < 3)
    MPI_Recv(buffer, COUNT, MPI_INT, 99, 0, MPI_COMM_WORLD, &status);
  EXPECT(round == 4 && sim_count("register", SIM_ANY_DEVICE) == 1);
  EXPECT(GPU(DeviceSynchronize)() == 0 && counts_up(buffer, COUNT, 3));
}

const scenario error_cases[] = {{"too-long", too_long_a_message},
                                {"two-too-long", two_messages_are_too_long},
                                {"past-the-allocation", past_the_allocation},
                                {"freed-copy-fails", freed_receive_cannot_be_copied},
                                {"handler-jumps", handler_does_not_return},
                                {0}};
