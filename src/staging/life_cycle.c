/* The start of MPI, and its end, which comes with the last of its world and its sessions. */
#include "staging/wrapper.h"

#include "api/staging.h"
#include "staging/freed_requests.h"
#include "staging/type_cache.h"

#include <stdatomic.h>

static atomic_int open_sessions;

static int release_requests(MPI_Comm comm, int key, void *value, void *unused) {
  (void)comm, (void)key, (void)value, (void)unused;
  if (open_sessions == 0)
    ru_release_freed_requests();
  return MPI_SUCCESS;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the oldest last. So this one comes
 * after the program's callbacks, which may still communicate. */
static void watch_for_finalize(void) {
  static atomic_flag is_watching = ATOMIC_FLAG_INIT;
  int key = MPI_KEYVAL_INVALID;
  if (atomic_flag_test_and_set(&is_watching) ||
      PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release_requests, &key, NULL) != MPI_SUCCESS)
    return;
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  PMPI_Comm_free_keyval(&key);
}

void runup_staging_set_plan(const ru_staging_plan *plan) {
  MPI_Comm parent = MPI_COMM_NULL;
  if (!ru_has_world())
    return;
  watch_for_finalize();
  if (PMPI_Comm_get_parent(&parent) == MPI_SUCCESS && parent != MPI_COMM_NULL)
    ru_layer_expect_other_job();
  ru_layer_set_plan(plan);
}

static int after_finalize(int code) {
  if (open_sessions > 0 || ru_has_world())
    return ru_layer_result(code, ru_deliver_freed_receives(), (ru_error_target){0});
  ru_type_cache_set_ended(true);
  ru_deliver_released_receives();
  ru_type_cache_set_ended(false); /* a new session can start MPI again */
  return code;
}

EXPORT_BOTH(Finalize, (void), (), after_finalize(next()))

#if RU_HAVE_MPI_4_CALLS
static int after_session_init(int code) {
  open_sessions += code == MPI_SUCCESS;
  ru_layer_note_session();
  return code;
}

static void before_session_finalize(void) {
  if (--open_sessions == 0 && !ru_has_world())
    ru_release_freed_requests();
}

DEFINE(MPI_Session_init, (MPI_Info i, MPI_Errhandler e, MPI_Session *s),
       after_session_init(next(i, e, s)))
DEFINE(PMPI_Session_init, (MPI_Info i, MPI_Errhandler e, MPI_Session *s),
       after_session_init(next(i, e, s)))
EXPORT_BOTH(Session_finalize, (MPI_Session * s), (s),
            (before_session_finalize(), after_finalize(next(s))))
#endif
