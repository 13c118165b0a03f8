/* What the drawn calls cannot show. Each case runs on two ranks, between MPI_Init and its end. */
#pragma once

#include "gpu_memory.h"
#include "scenario.h"

#include <mpi.h>

#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define HAS_MPI_4_CALLS 1
#else
#define HAS_MPI_4_CALLS 0
#endif

extern int rank, peer;
extern const scenario choice_cases[], count_cases[], early_cases[], error_cases[], freed_cases[],
    guest_cases[], memory_cases[], partial_cases[], slow_cases[], stream_cases[], type_cases[];

/* A case may set this, to look at its buffers after MPI_Finalize. */
extern void (*after_finalize)(void);

/* Device memory of so many ints, which count up from `first`. They may not have landed yet. */
int *count_up(sim_kind kind, int count, int first);
/* It does not wait for the GPU, so a copy that is still queued fails it. */
bool counts_up(const int *buffer, int count, int first);

/* How many copies the GPU has queued since start-up, whose check may have queued some too. */
size_t queued_copies(void);

static inline int exchange(const void *send, void *receive, int count, MPI_Datatype type) {
  return MPI_Sendrecv(send, count, type, peer, 0, receive, count, type, peer, 0, MPI_COMM_WORLD,
                      MPI_STATUS_IGNORE);
}

static inline bool is_error(int code, int wanted_class) {
  int error_class = MPI_SUCCESS;
  MPI_Error_class(code, &error_class);
  return error_class == wanted_class;
}

/* Each file has its own count of failures. */
#undef EXPECT
#define EXPECT(condition) expect_in_any_file(condition, #condition, __FILE__, __LINE__)
void expect_in_any_file(bool holds, const char *what, const char *file, int line);
