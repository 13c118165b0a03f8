/* The other MPI functions that communicate. A program may learn from any of them that a receive
 * whose request it has freed is done, so each delivers such receives before it returns. */
#include "staging/wrapper.h"

#include "staging/freed_requests.h"

static int deliver(int code) {
  return ru_layer_result(code, ru_deliver_freed_receives(), (ru_error_target){0});
}

#define CALL(name, parameters, arguments)                                                          \
  EXPORT_BOTH(name, parameters, arguments, deliver(next arguments))

/* These reach the ranks of another job, by a route that the check may not have had. */
#define JOINS(name, parameters, arguments)                                                         \
  EXPORT_BOTH(name, parameters, arguments, (ru_layer_expect_other_job(), deliver(next arguments)))

// clang-format off
CALL(Barrier, (MPI_Comm c), (c))
CALL(Probe, (int r, int t, MPI_Comm c, MPI_Status *s), (r, t, c, s))
CALL(Iprobe, (int r, int t, MPI_Comm c, int *f, MPI_Status *s), (r, t, c, f, s))
CALL(Mprobe, (int r, int t, MPI_Comm c, MPI_Message *m, MPI_Status *s), (r, t, c, m, s))
CALL(Improbe, (int r, int t, MPI_Comm c, int *f, MPI_Message *m, MPI_Status *s), (r, t, c, f, m, s))
CALL(Lookup_name, (const char *n, MPI_Info i, char *p), (n, i, p))

CALL(Comm_dup, (MPI_Comm c, MPI_Comm *m), (c, m))
CALL(Comm_dup_with_info, (MPI_Comm c, MPI_Info i, MPI_Comm *m), (c, i, m))
CALL(Comm_create, (MPI_Comm c, MPI_Group g, MPI_Comm *m), (c, g, m))
CALL(Comm_create_group, (MPI_Comm c, MPI_Group g, int t, MPI_Comm *m), (c, g, t, m))
CALL(Comm_split, (MPI_Comm c, int o, int k, MPI_Comm *m), (c, o, k, m))
CALL(Comm_split_type, (MPI_Comm c, int t, int k, MPI_Info i, MPI_Comm *m), (c, t, k, i, m))
CALL(Comm_set_info, (MPI_Comm c, MPI_Info i), (c, i))
CALL(Comm_free, (MPI_Comm *c), (c))
CALL(Intercomm_create, (MPI_Comm c, int l, MPI_Comm p, int r, int t, MPI_Comm *m), (c, l, p, r, t, m))
CALL(Intercomm_merge, (MPI_Comm c, int h, MPI_Comm *m), (c, h, m))
CALL(Cart_create, (MPI_Comm c, int n, const int d[], const int p[], int r, MPI_Comm *m), (c, n, d, p, r, m))
CALL(Cart_sub, (MPI_Comm c, const int d[], MPI_Comm *m), (c, d, m))
CALL(Graph_create, (MPI_Comm c, int n, const int x[], const int e[], int r, MPI_Comm *m), (c, n, x, e, r, m))
CALL(Dist_graph_create, (MPI_Comm c, int n, const int s[], const int g[], const int d[], const int w[],
     MPI_Info i, int r, MPI_Comm *m), (c, n, s, g, d, w, i, r, m))
CALL(Dist_graph_create_adjacent, (MPI_Comm c, int n, const int s[], const int v[], int o, const int d[],
     const int w[], MPI_Info i, int r, MPI_Comm *m), (c, n, s, v, o, d, w, i, r, m))

JOINS(Comm_accept, (const char *p, MPI_Info i, int r, MPI_Comm c, MPI_Comm *m), (p, i, r, c, m))
JOINS(Comm_connect, (const char *p, MPI_Info i, int r, MPI_Comm c, MPI_Comm *m), (p, i, r, c, m))
JOINS(Comm_join, (int f, MPI_Comm *m), (f, m))
JOINS(Comm_spawn, (const char *p, char *a[], int n, MPI_Info i, int r, MPI_Comm c, MPI_Comm *m, int e[]),
      (p, a, n, i, r, c, m, e))
JOINS(Comm_spawn_multiple, (int k, char *p[], char **a[], const int n[], const MPI_Info i[], int r,
      MPI_Comm c, MPI_Comm *m, int e[]), (k, p, a, n, i, r, c, m, e))

CALL(Win_allocate, (MPI_Aint s, int u, MPI_Info i, MPI_Comm c, void *b, MPI_Win *w), (s, u, i, c, b, w))
CALL(Win_allocate_shared, (MPI_Aint s, int u, MPI_Info i, MPI_Comm c, void *b, MPI_Win *w), (s, u, i, c, b, w))
CALL(Win_create_dynamic, (MPI_Info i, MPI_Comm c, MPI_Win *w), (i, c, w))
CALL(Win_set_info, (MPI_Win w, MPI_Info i), (w, i))
CALL(Win_free, (MPI_Win *w), (w))
CALL(Win_fence, (int a, MPI_Win w), (a, w))
CALL(Win_start, (MPI_Group g, int a, MPI_Win w), (g, a, w))
CALL(Win_complete, (MPI_Win w), (w))
CALL(Win_wait, (MPI_Win w), (w))
CALL(Win_test, (MPI_Win w, int *f), (w, f))
CALL(Win_lock, (int t, int r, int a, MPI_Win w), (t, r, a, w))
CALL(Win_lock_all, (int a, MPI_Win w), (a, w))
CALL(Win_unlock, (int r, MPI_Win w), (r, w))
CALL(Win_unlock_all, (MPI_Win w), (w))
CALL(Win_flush, (int r, MPI_Win w), (r, w))
CALL(Win_flush_all, (MPI_Win w), (w))
CALL(Win_flush_local, (int r, MPI_Win w), (r, w))
CALL(Win_flush_local_all, (MPI_Win w), (w))
CALL(Win_sync, (MPI_Win w), (w))

CALL(File_open, (MPI_Comm c, const char *n, int m, MPI_Info i, MPI_File *f), (c, n, m, i, f))
CALL(File_close, (MPI_File *f), (f))
CALL(File_sync, (MPI_File f), (f))
CALL(File_preallocate, (MPI_File f, MPI_Offset s), (f, s))
CALL(File_set_size, (MPI_File f, MPI_Offset s), (f, s))
CALL(File_get_size, (MPI_File f, MPI_Offset *s), (f, s))
CALL(File_set_info, (MPI_File f, MPI_Info i), (f, i))
CALL(File_set_atomicity, (MPI_File f, int a), (f, a))
CALL(File_set_view, (MPI_File f, MPI_Offset o, MPI_Datatype e, MPI_Datatype t, const char *r, MPI_Info i),
     (f, o, e, t, r, i))
CALL(File_seek_shared, (MPI_File f, MPI_Offset o, int w), (f, o, w))
CALL(File_get_position_shared, (MPI_File f, MPI_Offset *o), (f, o))

#if RU_HAVE_MPI_4_CALLS
CALL(Parrived, (MPI_Request r, int p, int *f), (r, p, f))
CALL(Comm_create_from_group, (MPI_Group g, const char *t, MPI_Info i, MPI_Errhandler e, MPI_Comm *m),
     (g, t, i, e, m))
CALL(Intercomm_create_from_groups, (MPI_Group g, int l, MPI_Group h, int r, const char *t, MPI_Info i,
     MPI_Errhandler e, MPI_Comm *m), (g, l, h, r, t, i, e, m))
#endif
#if MPI_VERSION >= 4
CALL(Win_allocate_c, (MPI_Aint s, MPI_Aint u, MPI_Info i, MPI_Comm c, void *b, MPI_Win *w), (s, u, i, c, b, w))
CALL(Win_allocate_shared_c, (MPI_Aint s, MPI_Aint u, MPI_Info i, MPI_Comm c, void *b, MPI_Win *w),
     (s, u, i, c, b, w))
#endif
#if RU_HAVE_MPI_4_1_CALLS
CALL(Buffer_flush, (void), ())
CALL(Comm_flush_buffer, (MPI_Comm c), (c))
CALL(Session_flush_buffer, (MPI_Session s), (s))
#endif

/* These are for programs that outlive a rank's failure. They have no standard names yet. */
#if defined(OMPI_HAVE_MPI_EXT_FTMPI) || defined(MPIX_ERR_REVOKED)
#define EXTENSION(name, parameters, arguments)                                                     \
  EXPORT(MPIX_##name, parameters, arguments, deliver(next arguments))                              \
  EXPORT(PMPIX_##name, parameters, arguments, deliver(next arguments))
EXTENSION(Comm_agree, (MPI_Comm c, int *f), (c, f))
EXTENSION(Comm_shrink, (MPI_Comm c, MPI_Comm *m), (c, m))
#endif

// clang-format on

static int disconnect(int (*next)(MPI_Comm *), MPI_Comm *comm) {
  ru_wait_for_freed_requests(comm ? *comm : MPI_COMM_NULL);
  int code = next(comm);
  return ru_layer_result(code, ru_deliver_arriving_receives(), (ru_error_target){0});
}

EXPORT_BOTH(Comm_disconnect, (MPI_Comm * c), (c), disconnect(next, c))
