/* One drawn case. It runs twice with the same draws: on host memory, and on the GPU's. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MOST_RANKS = 8, MOST_REQUESTS = 16, MOST_TYPES = 8, ARENA_BYTES = 16 << 20 };
enum { SEND, RECEIVE };

typedef struct trial {
  uint64_t shared_draws, own_draws; /* the first are the same on every rank */
  int rank, size;
  char *arena[2];
  size_t used[2];  /* bytes of each arena */
  size_t compared; /* the receive arena is undefined from here on */
  uint64_t digest; /* of the statuses, and of the bytes at the moments when they must be there */
  MPI_Datatype types[MOST_TYPES];
  int type_count;
  bool is_drawing_for_file; /* MPICH's file code takes no pairs, empty blocks or large counts */
  bool has_kernel;
  char story[256];
} trial;

/* From 0 to below the limit. */
int draw(trial *each, int limit);
int draw_own(trial *each, int limit);
void tell(trial *each, const char *word);

/* Two ways to describe the same data, each a number of elements of a type. */
typedef struct message {
  MPI_Datatype type[2];
  int count[2];
} message;

static inline bool is_pair(MPI_Datatype type) {
  return type == MPI_SHORT_INT || type == MPI_DOUBLE_INT;
}

message draw_message(trial *each);
void free_types(trial *each);

/* Room for so many elements between margins, all filled with drawn bytes. The second has room for
 * `spare` more, which MPI must leave alone. */
char *lay_out(trial *each, int side, MPI_Datatype type, int count);
char *lay_out_with_spare(trial *each, int side, MPI_Datatype type, int count, int spare);
/* New bytes, here or in all that is laid out. They may not have landed yet when it returns. */
void fill(trial *each, char *start, size_t bytes);
void refill(trial *each, int side);

/* Waits for those bytes, as a program must before a call that may go direct. It may then launch a
 * kernel, which changes every byte of the receive arena that is not MPI's to write. */
void ready(trial *each);

/* kernels.c. The first notes which bytes of a new piece of the receive arena belong to MPI. */
void mark_data(size_t piece, size_t piece_bytes, size_t buffer, MPI_Datatype type, int count);
void launch_kernel(trial *each);
void end_kernel(trial *each);

void note_number(trial *each, long long number);
/* Reads the receive arena without waiting for the GPU, as a kernel on another stream would. */
void note_bytes(trial *each);

/* Completes them all in a drawn way. `statuses` may be NULL. */
void finish(trial *each, int count, MPI_Request *requests, MPI_Status *statuses);
/* Starts and finishes persistent requests a few times, and frees them. */
void repeat(trial *each, int count, MPI_Request *requests);

extern MPI_Comm two_groups, line_of_ranks, graph_of_ranks;
extern MPI_File scratch_file;

void try_messages(trial *each);
void try_exchange(trial *each);
void try_unusual_receive(trial *each);
void try_freed_receive(trial *each);
void try_failure(trial *each);
void try_collective(trial *each);
void try_neighbours(trial *each);
void try_reduction(trial *each);
void try_packing(trial *each);
void try_file(trial *each);

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#if defined(OMPI_HAVE_MPI_EXT_PCOLLREQ) && OMPI_MAJOR_VERSION < 5
#define PERSISTENT(name) MPIX_##name##_init
#else
#define PERSISTENT(name) MPI_##name##_init
#endif

/* Calls a function, or its form with large counts where MPI has that. */
#if MPI_VERSION >= 4
#define EITHER(each, name, ...)                                                                    \
  (draw_own(each, 2) || (each)->is_drawing_for_file ? name(__VA_ARGS__) : name##_c(__VA_ARGS__))
#else
#define EITHER(each, name, ...) name(__VA_ARGS__)
#endif

/* The cases leave out what these libraries get wrong on host memory too. */
#ifdef OPEN_MPI
enum { IS_MPICH = 0, IS_OLD_MPICH = 0 };
#elif defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
enum { IS_MPICH = 1, IS_OLD_MPICH = 1 };
#else
enum { IS_MPICH = 1, IS_OLD_MPICH = 0 };
#endif

/* An old MPICH's persistent collectives hang or send old bytes. Its gather works once, with a
 * predefined type. */
static inline int forms_of(const trial *each, const char *name) {
  return IS_OLD_MPICH && (strcmp(name, "Gather") != 0 || each->type_count > 0) ? 2 : 3;
}

/* Runs a collective in its blocking, nonblocking or persistent form. */
#define ANY_FORM(each, name, nonblocking_name, ...)                                                \
  do {                                                                                             \
    MPI_Request request = MPI_REQUEST_NULL;                                                        \
    int form = draw(each, forms_of(each, #name));                                                  \
    tell(each, form == 0 ? #name : form == 1 ? #nonblocking_name : #name "_init");                 \
    if (form == 0)                                                                                 \
      MPI_##name(__VA_ARGS__);                                                                     \
    else if (form == 1)                                                                            \
      MPI_##nonblocking_name(__VA_ARGS__, &request);                                               \
    else                                                                                           \
      PERSISTENT(name)(__VA_ARGS__, MPI_INFO_NULL, &request);                                      \
    finish_form(each, form, &request);                                                             \
  } while (0)

void finish_form(trial *each, int form, MPI_Request *request);
