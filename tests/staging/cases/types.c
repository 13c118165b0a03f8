/* Datatypes whose gaps or addresses matter. */
#include "cases.h"

enum { SIDE = 64 };

/* Two device arrays and a host variable. */
static MPI_Datatype join_by_address(int *const parts[3]) {
  MPI_Aint addresses[3];
  for (int i = 0; i < 3; i++)
    MPI_Get_address(parts[i], &addresses[i]);
  MPI_Datatype type;
  MPI_Type_create_hindexed(3, (int[]){1, SIDE, SIDE}, addresses, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

static void bottom(void) {
  int numbers[2] = {rank, -1};
  int *out[] = {&numbers[0], count_up(SIM_PLAIN, SIDE, rank),
                count_up(SIM_PLAIN, SIDE, 100 + rank)};
  int *in[] = {&numbers[1], count_up(SIM_PLAIN, SIDE, -1), count_up(SIM_PLAIN, SIDE, -1)};
  MPI_Datatype send = join_by_address(out);
  MPI_Datatype receive = join_by_address(in);
  MPI_Sendrecv(MPI_BOTTOM, 1, send, peer, 0, MPI_BOTTOM, 1, receive, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  EXPECT(numbers[1] == peer && counts_up(in[1], SIDE, peer) && counts_up(in[2], SIDE, 100 + peer));
  MPI_Bcast(MPI_BOTTOM, 1, send, 1, MPI_COMM_WORLD);
  EXPECT(numbers[0] == 1 && counts_up(out[1], SIDE, 1) && counts_up(out[2], SIDE, 101));
  MPI_Type_free(&send);
  MPI_Type_free(&receive);
}

/* Each receive lies in the other's gaps, and the array changes elsewhere while both are active. */
static void interleaved_receives(void) {
  int *send = count_up(SIM_PLAIN, 3 * SIDE, rank);
  int *receive = count_up(SIM_PLAIN, 3 * SIDE, -1000);
  MPI_Datatype column;
  MPI_Type_vector(SIDE, 1, 3, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_Request requests[2];
  for (int i = 0; i < 2; i++)
    MPI_Irecv(receive + i, 1, column, peer, i, MPI_COMM_WORLD, &requests[i]);
  EXPECT(GPU(DeviceSynchronize)() == 0);
  for (int i = 2; i < 3 * SIDE; i += 3)
    ((int *)sim_backing(receive))[i] = peer + i;
  for (int i = 0; i < 2; i++)
    MPI_Send(send + i, 1, column, peer, i, MPI_COMM_WORLD);
  MPI_Type_free(&column);
  for (int i = 0; i < 2; i++)
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  EXPECT(counts_up(receive, 3 * SIDE, peer));
}

/* The face across the fastest dimension of a cube has a sixty-fourth of its bytes. */
static void face_costs_its_size(void) {
  int *cube = count_up(SIM_PLAIN, SIDE * SIDE * SIDE, rank);
  MPI_Datatype face;
  MPI_Type_create_subarray(3, (int[]){SIDE, SIDE, SIDE}, (int[]){SIDE, SIDE, 1}, (int[]){0, 0, 1},
                           MPI_ORDER_C, MPI_INT, &face);
  MPI_Type_commit(&face);
  exchange(cube, cube + 1, 1, face);
  const int *last_row = (const int *)sim_backing(cube) + (size_t)(SIDE * SIDE - 1) * SIDE;
  EXPECT(last_row[2] == last_row[1] - rank + peer && last_row[3] == last_row[1] + 2);
  EXPECT(sim_total(SIM_QUEUED_COPIES) == 2);
  EXPECT(sim_total(SIM_QUEUED_BYTES) == sizeof(int) * 2 * SIDE * SIDE);
  EXPECT(sim_pinned_bytes() <= 256 << 10);
  MPI_Type_free(&face);
}

const scenario type_cases[] = {
    {"bottom", bottom}, {"interleaved", interleaved_receives}, {"face", face_costs_its_size}, {0}};
