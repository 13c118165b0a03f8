/* The MPI functions that have a buffer or a request, made from the rows of call_table.h.
 *
 * For example, MPI_Isend and PMPI_Isend both call staged_MPI_Isend, which in effect is:
 *
 *   ru_buffer_call call = {"MPI_Isend", &message_kind, .send = {&send, send_count, ...}, ...};
 *   ru_buffer_call_begin(&call);    // copies the data to the host, and points `send` there
 *   int code = next(send, send_count, send_type, to, tag, comm, request);
 *   return ru_buffer_call_end(&call, code);    // keeps the host memory until the request ends
 */
#include "staging/wrapper.h"

#include "staging/buffer_call.h"
#include "staging/call_kinds.h"
#include "staging/request_call.h"
#include "staging/shapes.h"

/* `type` is that of the description, and begins the names of its three functions. */
#define WRAP(symbol, type, parameters, arguments, fields)                                          \
  static int staged_##symbol(__typeof__(symbol) *next, LIST parameters) {                          \
    __attribute__((cleanup(type##_unwind))) type call = {#symbol, LIST fields};                    \
    return type##_end(&call, type##_begin(&call) ? next arguments : MPI_SUCCESS);                  \
  }                                                                                                \
  EXPORT(symbol, parameters, arguments, staged_##symbol(next, LIST arguments))                     \
  EXPORT(P##symbol, parameters, arguments, staged_##symbol(next, LIST arguments))

/* A shape and an ending are three lists each, and become separate arguments only when they are
 * passed on. That is why the rows go through `...`. */
#define WRAP_WITH_ENDING(symbol, parameters, arguments, fields, last_parameters, last_arguments,   \
                         last_fields)                                                              \
  WRAP(symbol, ru_buffer_call, (LIST parameters LIST last_parameters),                             \
       (LIST arguments LIST last_arguments),                                                       \
       (LIST fields, LIST last_fields, .count_width = sizeof(COUNT)))
#define CALL(name, ...) WRAP_WITH_ENDING(SYMBOL(name), __VA_ARGS__)
#define WRAP_REQUEST_CALL(symbol, ...) WRAP(symbol, ru_request_call, __VA_ARGS__)
#define REQUEST_CALL(name, ...) WRAP_REQUEST_CALL(SYMBOL(name), __VA_ARGS__)

#if RU_HAVE_MPI_4_CALLS
#define PERSISTENT_COLLECTIVE(name, ...) CALL(name##_init, __VA_ARGS__)
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define PERSISTENT_COLLECTIVE(name, ...) WRAP_WITH_ENDING(MPIX_##name##_init, __VA_ARGS__)
#else
#define PERSISTENT_COLLECTIVE(name, ...)
#endif

#define COLLECTIVE(name, nonblocking_name, ...)                                                    \
  CALL(name, __VA_ARGS__, BLOCKING)                                                                \
  CALL(nonblocking_name, __VA_ARGS__, NONBLOCKING)                                                 \
  PERSISTENT_COLLECTIVE(name, __VA_ARGS__, PERSISTENT_WITH_INFO)

#define LARGE_COUNTS 0
#define SYMBOL(name) MPI_##name
#define COUNT int
#define DISPLACEMENT int
#define POSITION MPI_Aint
#include "staging/call_table.h"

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
#include "staging/call_table.h" // NOLINT(readability-duplicate-include)
#endif
