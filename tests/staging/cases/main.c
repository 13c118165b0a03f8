/* test_staging_cases CASE [runup-init | runup-init-later] */
#include "cases.h"

int rank, peer;
void (*after_finalize)(void);

void expect_in_any_file(bool holds, const char *what, const char *file, int line) {
  expect_that(holds, what, file, line);
}

int *count_up(sim_kind kind, int count, int first) {
  size_t bytes = (size_t)count * sizeof(int);
  int *numbers = malloc(bytes);
  for (int i = 0; numbers && i < count; i++)
    numbers[i] = first + i;
  int *buffer = gpu_allocate(kind, bytes);
  EXPECT(GPU(Memcpy)(buffer, numbers, bytes, GPU(MemcpyDefault)) == 0);
  free(numbers);
  return buffer;
}

bool counts_up(const int *buffer, int count, int first) {
  const int *numbers = sim_backing(buffer);
  for (int i = 0; i < count; i++)
    if (numbers[i] != first + i)
      return false;
  return true;
}

static size_t copies_of_start_up;

size_t queued_copies(void) {
  return sim_total(SIM_QUEUED_COPIES) - copies_of_start_up;
}

int main(int argc, char **argv) {
  const char *start = argc > 2 ? argv[2] : "";
  runup_options options = RUNUP_OPTIONS_INIT;
  options.thread_level = RUNUP_THREAD_MULTIPLE;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  int provided = 0;
  if (!same(start, "runup-init"))
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
  if (start[0] && runup_init(NULL, NULL, &options) != RUNUP_OK)
    return EXIT_FAILURE;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  peer = rank ^ 1;
  copies_of_start_up = sim_total(SIM_QUEUED_COPIES);
  if (start[0] && rank == 0)
    printf("device MPI %d, staging %d\n", runup_has(RUNUP_CAP_DEVICE_MPI),
           runup_has(RUNUP_CAP_DEVICE_STAGING));

  int runs = 0;
  const scenario *const lists[] = {choice_cases, count_cases,  early_cases,  error_cases,
                                   freed_cases,  guest_cases,  memory_cases, partial_cases,
                                   slow_cases,   stream_cases, type_cases,   NULL};
  for (const scenario *const *list = lists; *list; list++)
    for (const scenario *each = *list; each->name; each++)
      if (same(each->name, argv[1]) && ++runs)
        each->run();
  EXPECT(runs == 1);
  if (start[0])
    runup_finalize();
  if (!same(start, "runup-init"))
    MPI_Finalize();
  if (after_finalize)
    after_finalize();
  return test_status();
}
