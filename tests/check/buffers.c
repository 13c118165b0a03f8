/* runup_buffer: `device` or `pinned` says where its memory must be. */
#include "expect.h"

#include "gpu_memory.h"

#include <mpi.h>
#include <pthread.h>
#include <stdint.h>

enum { COUNT = 5000, BYTES = COUNT * sizeof(int) };

static sim_kind kind_wanted;

static runup_buffer *create(void) {
  runup_buffer *buffer = NULL;
  sim_allocation memory = {0};
  EXPECT(runup_buffer_create(BYTES, &buffer) == RUNUP_OK);
  EXPECT(sim_lookup(runup_buffer_data(buffer), &memory));
  EXPECT(memory.kind == kind_wanted && memory.device == own_device());
  EXPECT(runup_buffer_on_device(buffer) == (kind_wanted == SIM_PLAIN));
  return buffer;
}

/* The field is filled by a copy that is still under way, as a kernel's writes may be. */
static void swap_fields(int rank) {
  static int values[COUNT];
  for (int i = 0; i < COUNT; i++)
    values[i] = 2 * i + rank;
  runup_buffer *out = create();
  runup_buffer *in = create();
  int *field = gpu_allocate(SIM_PLAIN, BYTES);
  (void)GPU(Memcpy)(field, values, BYTES, GPU(MemcpyDefault));
  EXPECT(runup_buffer_copy_in(out, 0, field, BYTES) == RUNUP_OK);
  MPI_Sendrecv(runup_buffer_data(out), COUNT, MPI_INT, 1 - rank, 0, runup_buffer_data(in), COUNT,
               MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT(runup_buffer_copy_out(in, sizeof(int), field, BYTES - sizeof(int)) == RUNUP_OK);
  const int *landed = sim_backing(field);
  int wrong = 0;
  for (int i = 0; i + 1 < COUNT; i++)
    wrong += landed[i] != 2 * (i + 1) + 1 - rank;
  EXPECT(wrong == 0);
  gpu_free(field);
  runup_buffer_destroy(in);
  runup_buffer_destroy(out);
}

static void refuse_bad_arguments(void) {
  char byte = 0;
  runup_buffer *buffer = create();
  EXPECT(runup_buffer_copy_in(buffer, BYTES, &byte, 1) == RUNUP_ERR_ARGUMENT);
  EXPECT(runup_buffer_copy_out(buffer, 2, &byte, SIZE_MAX) == RUNUP_ERR_ARGUMENT);
  EXPECT(runup_buffer_copy_in(buffer, 0, NULL, 1) == RUNUP_ERR_ARGUMENT);
  EXPECT(runup_buffer_copy_in(NULL, 0, &byte, 1) == RUNUP_ERR_ARGUMENT);
  EXPECT(runup_buffer_copy_in(buffer, BYTES, NULL, 0) == RUNUP_OK);
  runup_buffer_destroy(buffer);
  runup_buffer_destroy(NULL);
  EXPECT(runup_buffer_create(1, NULL) == RUNUP_ERR_ARGUMENT);
  EXPECT(runup_buffer_create(SIZE_MAX, &buffer) == RUNUP_ERR_MEMORY && !buffer);
  EXPECT(runup_buffer_create(0, &buffer) == RUNUP_OK && runup_buffer_data(buffer));
  runup_buffer_destroy(buffer);
}

static void *copy_in(void *buffer) {
  EXPECT(runup_buffer_copy_in(buffer, 0, "word", 4) == RUNUP_OK);
  return NULL;
}

static void *destroy(void *buffer) {
  runup_buffer_destroy(buffer);
  return NULL;
}

static void in_new_thread(void *(*work)(void *), void *buffer) {
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, work, buffer) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv) {
  kind_wanted = argc > 1 && same(argv[1], "device") ? SIM_PLAIN : SIM_PINNED;
  runup_buffer *buffer = NULL;
  EXPECT(runup_buffer_create(1, &buffer) == RUNUP_ERR_STATE);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  swap_fields(runup_query()->self->rank);
  refuse_bad_arguments();

  buffer = create();
  in_new_thread(copy_in, buffer);
  in_new_thread(destroy, buffer);
  EXPECT(sim_context_count() == 1);
  EXPECT(sim_live_allocations(SIM_ANY_KIND) == 0);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
