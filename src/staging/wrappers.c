/* The layer's MPI functions, made from the table in calls.h.
 *
 * Each exists under its MPI_ and its PMPI_ name, since Fortran bindings and profilers call the
 * second. Each goes on to the next library that has the same name. */
#include "base/symbol.h"
#include "staging/freed_requests.h"
#include "staging/layer.h"
#include "staging/lock.h"
#include "staging/mpi_call.h"
#include "staging/request_call.h"
#include "staging/shapes.h"

#include <runup/runup.h>
#include <stdatomic.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* Open MPI 5 has these calls, although it does not claim version 4 for lack of large counts. */
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define HAVE_MPI_4_CALLS 1
#else
#define HAVE_MPI_4_CALLS 0
#endif
#define HAVE_MPI_4_1_CALLS (MPI_VERSION * 10 + MPI_SUBVERSION >= 41)

static ru_function find_next(ru_function _Atomic *known, const char *name) {
  ru_function next = atomic_load_explicit(known, memory_order_relaxed);
  if (!next)
    *known = next = ru_find_function(RTLD_NEXT, name);
  return next;
}

#define LIST(...) __VA_ARGS__
#define APPLY(macro, ...) macro(__VA_ARGS__)

#define EXPORT(symbol, by_profiling_name, body, parameters, arguments)                             \
  RUNUP_API int symbol parameters {                                                                \
    static ru_function _Atomic known;                                                              \
    __typeof__(symbol) *next = (__typeof__(symbol) *)find_next(&known, #symbol);                   \
    if (!next)                                                                                     \
      return MPI_ERR_UNSUPPORTED_OPERATION;                                                        \
    return ru_layer_enter(by_profiling_name) ? body(next, LIST arguments) : next arguments;        \
  }

/* `kind` names the description's type, and the two functions that go around MPI's. The description
 * points at the parameters, so that the first of those can replace them. */
#define DEFINE(symbol, kind, parameters, arguments, fields)                                        \
  __attribute__((noinline)) static int call_##symbol(__typeof__(symbol) *next, LIST parameters) {  \
    kind call = {#symbol, LIST fields};                                                            \
    return kind##_end(&call, kind##_begin(&call) ? next arguments : MPI_SUCCESS);                  \
  }                                                                                                \
  EXPORT(symbol, false, call_##symbol, parameters, arguments)                                      \
  EXPORT(P##symbol, true, call_##symbol, parameters, arguments)

#define JOIN(symbol, parameters, arguments, fields, more_parameters, more_arguments, more_fields)  \
  DEFINE(symbol, ru_mpi_call, (LIST parameters LIST more_parameters),                              \
         (LIST arguments LIST more_arguments),                                                     \
         (LIST fields, LIST more_fields, .count_width = sizeof(COUNT)))

#define CALL(name, ...) APPLY(JOIN, SYMBOL(name), __VA_ARGS__)
#define REQUEST_CALL(name, ...) APPLY(DEFINE, MPI_##name, ru_request_call, __VA_ARGS__)

#if HAVE_MPI_4_CALLS
#define PERSISTENT_COLLECTIVE(name, ...) CALL(name##_init, __VA_ARGS__, PERSISTENT_WITH_INFO)
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define PERSISTENT_COLLECTIVE(name, ...)                                                           \
  APPLY(JOIN, MPIX_##name##_init, __VA_ARGS__, PERSISTENT_WITH_INFO)
#else
#define PERSISTENT_COLLECTIVE(name, ...)
#endif

#define COLLECTIVE(name, nonblocking_name, ...)                                                    \
  CALL(name, __VA_ARGS__, BLOCKING)                                                                \
  CALL(nonblocking_name, __VA_ARGS__, NONBLOCKING)                                                 \
  PERSISTENT_COLLECTIVE(name, __VA_ARGS__)

#define LARGE_COUNTS 0
#define SYMBOL(name) MPI_##name
#define COUNT int
#define DISPLACEMENT int
#define POSITION MPI_Aint
#include "staging/calls.h"

#if MPI_VERSION >= 4
#undef LARGE_COUNTS
#undef SYMBOL
#undef COUNT
#undef DISPLACEMENT
#undef POSITION
#define LARGE_COUNTS 1
#define SYMBOL(name) MPI_##name##_c
#define COUNT MPI_Count
#define DISPLACEMENT MPI_Aint
#define POSITION MPI_Count
#include "staging/calls.h" // NOLINT(readability-duplicate-include)
#endif

/* The layer only takes a step before these calls. Most end something that may have freed requests,
 * and run the program's callbacks, so MPI's part is not made from inside the layer. */
#define PRECEDED_AS(symbol, by_profiling_name, parameters, arguments, first_step)                  \
  RUNUP_API int symbol parameters {                                                                \
    if (ru_layer_enter(by_profiling_name)) {                                                       \
      first_step;                                                                                  \
      ru_layer_leave();                                                                            \
    }                                                                                              \
    __typeof__(symbol) *next;                                                                      \
    return RU_FIND_FUNCTION(next, RTLD_NEXT, #symbol) ? next arguments : MPI_ERR_OTHER;            \
  }
#define PRECEDED(name, ...)                                                                        \
  PRECEDED_AS(MPI_##name, false, __VA_ARGS__)                                                      \
  PRECEDED_AS(PMPI_##name, true, __VA_ARGS__)

PRECEDED(Finalize, (void), (), ru_finish_freed_requests())
PRECEDED(Comm_disconnect, (MPI_Comm * comm), (comm),
         ru_wait_for_freed_requests(comm ? *comm : MPI_COMM_NULL))

#if HAVE_MPI_4_CALLS
/* Beside a world, the requests may be the world's, and MPI_Finalize will come to them. */
static void end_session(void) {
  int has_begun = 0;
  int has_ended = 0;
  PMPI_Initialized(&has_begun);
  PMPI_Finalized(&has_ended);
  if (has_begun && !has_ended)
    ru_deliver_freed_receives();
  else
    ru_finish_freed_requests();
}

PRECEDED(Session_init, (MPI_Info info, MPI_Errhandler handler, MPI_Session *session),
         (info, handler, session), ru_always_lock())
PRECEDED(Session_finalize, (MPI_Session * session), (session), end_session())
#endif
