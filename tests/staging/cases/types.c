/* Datatypes whose gaps or addresses matter. */
#include "cases.h"

#include <stdint.h>
#include <sys/mman.h>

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
  EXPECT(queued_copies() == 2);
  EXPECT(sim_total(SIM_QUEUED_BYTES) == sizeof(int) * 2 * SIDE * SIDE);
  EXPECT(sim_pinned_bytes() <= 256 << 10);
  MPI_Type_free(&face);
}

static void host_variable_leads_to_the_device(void) {
  static int header;
  header = rank;
  int *array = count_up(SIM_PLAIN, SIDE, rank);
  MPI_Aint offsets[2] = {0, (MPI_Aint)((uintptr_t)array - (uintptr_t)&header)};
  MPI_Datatype type;
  MPI_Type_create_hindexed(2, (int[]){1, SIDE}, offsets, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Bcast(&header, 1, type, 1, MPI_COMM_WORLD);
  EXPECT(GPU(DeviceSynchronize)() == 0 && header == 1 && counts_up(array, SIDE, 1));
  MPI_Type_free(&type);
}

/* A page of the host's, some 64 MiB from the device array. */
static int *host_page_near(const int *array, int direction) {
  for (intptr_t mib = 64;; mib++) {
    char *wanted = (char *)array + (direction * (mib << 20));
    if (mmap(wanted, 4096, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == wanted)
      return (int *)wanted;
  }
}

/* Each way to name two variables, with the host's below and above, and first and second. */
static void host_part_nearby(void) {
  for (int way = 0; way < 28; way++) {
    int *array = count_up(SIM_PLAIN, SIDE, rank);
    int *header = host_page_near(array, way & 1 ? 1 : -1);
    for (int i = 0; i < SIDE; i++)
      header[i] = 100 + rank + i;
    int *first = way & 2 ? array : header;
    MPI_Aint distance = (char *)(way & 2 ? header : array) - (char *)first;
    MPI_Datatype row;
    MPI_Datatype type;
    MPI_Datatype far_apart;
    MPI_Type_contiguous(SIDE, MPI_INT, &row);
    MPI_Type_create_resized(row, 0, distance, &far_apart);
    int in_ints = (int)(distance / (MPI_Aint)sizeof(int));
    if (way / 4 == 0)
      MPI_Type_create_struct(2, (int[]){SIDE, 1}, (MPI_Aint[]){0, distance},
                             (MPI_Datatype[]){MPI_INT, row}, &type);
    else if (way / 4 == 1)
      MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){0, distance}, row, &type);
    else if (way / 4 == 2)
      MPI_Type_create_hvector(2, 1, distance, row, &type);
    else if (way / 4 == 3)
      MPI_Type_dup(far_apart, &type);
    else if (way / 4 == 4)
      MPI_Type_contiguous(2, far_apart, &type);
    else if (way / 4 == 5)
      MPI_Type_vector(2, SIDE, in_ints, MPI_INT, &type);
    else
      MPI_Type_indexed(2, (int[]){SIDE, SIDE}, (int[]){0, in_ints}, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(first, way / 4 == 3 ? 2 : 1, type, 1, MPI_COMM_WORLD);
    EXPECT(GPU(DeviceSynchronize)() == 0);
    EXPECT(counts_up(header, SIDE, 101) && counts_up(array, SIDE, 1));
    MPI_Type_free(&type);
    MPI_Type_free(&far_apart);
    MPI_Type_free(&row);
  }
}

/* Each way to name three variables by one stride. Only the middle one is on the device. */
static void three_variables_in_a_row(void) {
  int *array = count_up(SIM_PLAIN, 1, 0);
  int *first = NULL;
  int *last = NULL;
  do { /* each try takes the nearest free pages */
    first = host_page_near(array, -1);
    last = array + (array - first);
  } while (mmap(last, 4096, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != last);
  MPI_Aint distance = (char *)array - (char *)first;
  MPI_Datatype types[5];
  MPI_Type_create_resized(MPI_INT, 0, distance, &types[0]);
  MPI_Type_create_hvector(3, 1, distance, MPI_INT, &types[1]);
  MPI_Type_contiguous(3, types[0], &types[2]);
  MPI_Type_vector(1, 3, 3, types[0], &types[3]);
  MPI_Type_indexed(1, (int[]){3}, (int[]){0}, types[0], &types[4]);
  for (int way = 0; way < 5; way++) {
    int numbers[] = {way + 1, way + 2, way + 3};
    MPI_Type_commit(&types[way]);
    MPI_Sendrecv(numbers, 3, MPI_INT, peer, 0, first, way == 0 ? 3 : 1, types[way], peer, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT(*first == way + 1 && counts_up(array, 1, way + 2) && *last == way + 3);
    MPI_Type_free(&types[way]);
  }
}

/* The block for rank 0 is on the host, and that for rank 1 on the device. */
static void blocks_in_both_memories(void) {
  int *arrays[] = {count_up(SIM_PLAIN, 1, 10 + rank), count_up(SIM_PLAIN, 1, -1)};
  int numbers[] = {rank, -1};
  MPI_Datatype types[4];
  for (int i = 0; i < 4; i++) {
    MPI_Aint address = 0;
    MPI_Get_address(i % 2 ? arrays[i / 2] : &numbers[i / 2], &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &types[i]);
    MPI_Type_commit(&types[i]);
  }
  const int ones[] = {1, 1};
  const int zeros[] = {0, 0};
  MPI_Alltoallw(MPI_BOTTOM, ones, zeros, types, MPI_BOTTOM, ones, zeros, types + 2, MPI_COMM_WORLD);
  EXPECT(numbers[1] == 10 * rank && counts_up(arrays[1], 1, (10 * rank) + 1));
  for (int i = 0; i < 4; i++)
    MPI_Type_free(&types[i]);
}

static void displacements_in_both_memories(void) {
  for (int host_is_first = 0; host_is_first < 2; host_is_first++) {
    int *array = count_up(SIM_PLAIN, 1, -1);
    int *page = host_page_near(array, 1);
    int *first = host_is_first ? page : array;
    const int offsets[] = {0, (int)((host_is_first ? array : page) - first)};
    MPI_Allgatherv(&(int){10 + rank}, 1, MPI_INT, first, (int[]){1, 1}, offsets, MPI_INT,
                   MPI_COMM_WORLD);
    EXPECT(counts_up(array, 1, 10 + host_is_first) && *page == 11 - host_is_first);
  }
}

/* Several messages share a pinned chunk, so that all but the first lie at an offset in it. */
static void strided_messages_in_flight(void) {
  enum { MESSAGES = 4, ROW = 2 * SIDE };
  int *send = count_up(SIM_PLAIN, MESSAGES * ROW, 1000 * rank);
  int *receive = count_up(SIM_PLAIN, MESSAGES * SIDE, -1000);
  MPI_Datatype every_other;
  MPI_Type_vector(SIDE, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  MPI_Request requests[MESSAGES];
  for (int i = 0; i < MESSAGES; i++)
    MPI_Isend(send + (i * ROW), 1, every_other, peer, i, MPI_COMM_WORLD, &requests[i]);
  for (int i = 0; i < MESSAGES; i++) {
    MPI_Recv(receive + (i * SIDE), SIDE, MPI_INT, peer, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  }
  for (int i = 0; i < MESSAGES * SIDE; i++)
    EXPECT(counts_up(receive + i, 1, (1000 * peer) + (2 * i)));
  MPI_Type_free(&every_other);
}

/* At the grid's edge there is no ghost cell, and its displacement points outside the array. */
static void missing_neighbour(void) {
  MPI_Comm line;
  MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
  int *ghost = count_up(SIM_PLAIN, 1, -1);
  const int ones[] = {1, 1};
  const int offsets[] = {rank == 0 ? -1 : 0, rank == 0 ? 0 : 1};
  MPI_Neighbor_alltoallv(count_up(SIM_PLAIN, 1, rank), ones, offsets, MPI_INT, ghost, ones, offsets,
                         MPI_INT, line);
  EXPECT(counts_up(ghost, 1, peer));
  MPI_Comm_free(&line);
}

/* Rank 0 sends itself one row so many times that the next block starts past 2 GiB. */
static void blocks_past_2_gib(void) {
  enum { ROW = 1 << 18, ROWS = 2049 };
  int *row = count_up(SIM_PLAIN, ROW, 0);
  int *receive = calloc(rank == 0 ? (size_t)ROW * ROWS : SIDE, sizeof(int));
  MPI_Datatype repeated;
  MPI_Type_vector(ROWS, ROW, 0, MPI_INT, &repeated);
  MPI_Type_commit(&repeated);
  const int zeros[] = {0, 0};
  MPI_Alltoallw(row, rank == 0 ? (int[]){1, SIDE} : zeros, (int[]){0, 5 * sizeof(int)},
                (MPI_Datatype[]){repeated, MPI_INT}, receive,
                (int[]){rank == 0 ? ROW * ROWS : SIDE, 0}, zeros,
                (MPI_Datatype[]){MPI_INT, MPI_INT}, MPI_COMM_WORLD);
  EXPECT(rank == 0 ? counts_up(receive + (size_t)ROW * (ROWS - 1), ROW, 0)
                   : counts_up(receive, SIDE, 5));
  MPI_Type_free(&repeated);
  free(receive);
}

const scenario type_cases[] = {{"bottom", bottom},
                               {"interleaved", interleaved_receives},
                               {"face", face_costs_its_size},
                               {"relative-addresses", host_variable_leads_to_the_device},
                               {"missing-neighbour", missing_neighbour},
                               {"host-part-nearby", host_part_nearby},
                               {"three-in-a-row", three_variables_in_a_row},
                               {"blocks-in-both", blocks_in_both_memories},
                               {"displacements-in-both", displacements_in_both_memories},
                               {"strided-in-flight", strided_messages_in_flight},
                               {"past-2-gib", blocks_past_2_gib},
                               {0}};
