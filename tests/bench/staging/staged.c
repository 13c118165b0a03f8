/* Staged exchanges, beside the same ones with pinned buffers that are allocated once. */
#include "bench.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { KIB = 1 << 10, MIB = 1 << 20, LARGEST = 64 * MIB, MOST_MESSAGES = 5000 };
enum { SIDE = 128, FACE = SIDE * SIDE }; /* of the cube of doubles whose face is sent */

static char *send, *receive, *pinned_send, *pinned_receive, *host_cube;
static MPI_Request requests[2 * MOST_MESSAGES];
static MPI_Status statuses[2 * MOST_MESSAGES];

static void print_row(const char *name, comparison result) {
  if (peer == 1)
    printf("%-38s %12.1f %12.1f %7.2f\n", name, 1e6 * result.first, 1e6 * result.second,
           result.ratio);
}

static void copy(void *to, const void *from, size_t bytes) {
  (void)GPU(MemcpyAsync)(to, from, bytes, GPU(MemcpyDefault), NULL);
}

static void wait_for_copies(void) {
  (void)GPU(StreamSynchronize)(NULL);
}

/* ---- Messages without gaps, which lie one after the other ---- */

typedef struct messages {
  int count;
  int bytes[MOST_MESSAGES];
} messages;

static void copy_each(const messages *all, char *to, const char *from) {
  for (int i = 0, at = 0; i < all->count; at += all->bytes[i++])
    copy(to + at, from + at, (size_t)all->bytes[i]);
  wait_for_copies();
}

static void exchange(const messages *all, const struct own_mpi *mpi, char *out, char *in) {
  for (int i = 0, at = 0; i < all->count; at += all->bytes[i++])
    mpi->Irecv(in + at, all->bytes[i], MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[i]);
  if (out == pinned_send)
    copy_each(all, pinned_send, send);
  for (int i = 0, at = 0; i < all->count; at += all->bytes[i++])
    mpi->Isend(out + at, all->bytes[i], MPI_BYTE, peer, 0, MPI_COMM_WORLD,
               &requests[all->count + i]);
  mpi->Waitall(2 * all->count, requests, statuses);
}

static void messages_by_hand(void *all) {
  exchange(all, &own, pinned_send, pinned_receive);
  copy_each(all, receive, pinned_receive);
}

static void messages_staged(void *all) {
  static const struct own_mpi library = {MPI_Isend, MPI_Irecv, .Waitall = MPI_Waitall};
  exchange(all, &library, send, receive);
}

static comparison compare_one_message(int bytes) {
  static messages one = {.count = 1};
  one.bytes[0] = bytes;
  return compare(messages_by_hand, messages_staged, &one);
}

static void measure_requests(void) {
  static messages few = {.count = 5};
  static messages many = {.count = MOST_MESSAGES};
  for (int i = 0; i < MOST_MESSAGES; i++)
    few.bytes[i] = many.bytes[i] = 64;
  comparison results[2];
  compare_in_turns(messages_by_hand, messages_staged, (void *[]){&few, &many}, results);
  print_row("10 requests of 64 B", results[0]);
  print_row("10000 requests of 64 B", results[1]);
  double to_few = 1e9 * results[0].difference / (2 * few.count);
  double to_many = 1e9 * results[1].difference / (2 * many.count);
  if (peer == 1)
    printf("Added to each request: %.0f ns of 10, %.0f ns of 10000, ratio %.2f\n", to_few, to_many,
           to_many / to_few);
}

/* The faces, edges and corners of a block of 64 doubles each way, two cells deep. */
static comparison compare_halos(void) {
  static messages all;
  for (int neighbour = 0; neighbour < 27; neighbour++) {
    int bytes = sizeof(double);
    for (int rest = neighbour, axis = 0; axis < 3; rest /= 3, axis++)
      bytes *= rest % 3 == 1 ? 64 : 2;
    if (neighbour != 13) /* the block itself */
      all.bytes[all.count++] = bytes;
  }
  return compare(messages_by_hand, messages_staged, &all);
}

/* ---- A face of a cube ---- */

typedef struct face {
  size_t rows, length, stride; /* in doubles */
  MPI_Datatype type;
} face;

static void exchange_packed_face(void) {
  own.Irecv(pinned_receive, FACE, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[0]);
  own.Isend(pinned_send, FACE, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[1]);
  own.Waitall(2, requests, statuses);
}

/* The cube is on the host already, so this pays for no copy from or to the device. */
static void face_packed_on_host(void *context) {
  const face *shape = context;
  double *cube = (void *)host_cube;
  double *out = (void *)pinned_send;
  const double *in = (void *)pinned_receive;
  for (size_t row = 0; row < shape->rows; row++)
    for (size_t i = 0; i < shape->length; i++)
      *out++ = cube[row * shape->stride + i];
  exchange_packed_face();
  for (size_t row = 0; row < shape->rows; row++)
    for (size_t i = 0; i < shape->length; i++)
      cube[row * shape->stride + shape->length + i] = *in++;
}

static void face_copied_by_rows(void *context) {
  const face *shape = context;
  size_t width = shape->length * sizeof(double);
  size_t pitch = shape->stride * sizeof(double);
  (void)GPU(Memcpy2DAsync)(pinned_send, width, send, pitch, width, shape->rows, GPU(MemcpyDefault),
                           NULL);
  wait_for_copies();
  exchange_packed_face();
  (void)GPU(Memcpy2DAsync)(send + width, pitch, pinned_receive, width, width, shape->rows,
                           GPU(MemcpyDefault), NULL);
  wait_for_copies();
}

static void face_staged(void *context) {
  const face *shape = context;
  MPI_Irecv(send + shape->length * sizeof(double), 1, shape->type, peer, 0, MPI_COMM_WORLD,
            &requests[0]);
  MPI_Isend(send, 1, shape->type, peer, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, statuses);
}

static void measure_face(size_t length) {
  face shape = {FACE / length, length, length * SIDE, MPI_DATATYPE_NULL};
  MPI_Type_vector((int)shape.rows, (int)length, (int)shape.stride, MPI_DOUBLE, &shape.type);
  MPI_Type_commit(&shape.type);
  char name[64];
  (void)snprintf(name, sizeof name, "Face, rows of %zu, packed on the host", length);
  print_row(name, compare(face_packed_on_host, face_staged, &shape));
  (void)snprintf(name, sizeof name, "Face, rows of %zu, copied in 2D", length);
  print_row(name, compare(face_copied_by_rows, face_staged, &shape));
  MPI_Type_free(&shape.type);
}

static char *allocate_pinned(void) {
  char *memory = aligned_alloc(4096, LARGEST);
  if (!memory || GPU(HostRegister)(memory, LARGEST, 0) != 0)
    abort();
  return memory;
}

/* A stride's time can differ by half between two ranges of memory. So over the simulated GPU, both
 * sides work on the same pages. */
static char *cube_on_host(void) {
  __typeof__(&sim_backing) backing = NULL;
  *(void **)&backing = dlsym(RTLD_DEFAULT, "sim_backing");
  return backing ? backing(send) : allocate_pinned();
}

void measure_staged_calls(void) {
  send = gpu_allocate_plain(LARGEST);
  receive = gpu_allocate_plain(LARGEST);
  pinned_send = allocate_pinned();
  pinned_receive = allocate_pinned();
  host_cube = cube_on_host();
  if (peer == 1)
    printf("%-38s %12s %12s %7s\n", "", "by hand, us", "staged, us", "ratio");
  char name[64];
  for (int bytes = 8 * KIB; bytes <= LARGEST; bytes *= 2) {
    (void)snprintf(name, sizeof name, "One message each way, %d KiB", bytes / KIB);
    print_row(name, compare_one_message(bytes));
  }
  print_row("Halo of 26 neighbours", compare_halos());
  measure_face(SIDE);
  measure_face(1);
  measure_requests();
}
