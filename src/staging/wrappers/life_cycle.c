#include "staging/wrappers/life_cycle.h"

#include "api/preload.h"
#include "settings/settings.h"
#include "staging/datatypes/type_cache.h"
#include "staging/freed_requests.h"
#include "staging/layer.h"
#include "staging/messages.h"
#include "staging/slow_note.h"
#include "staging/watch/watch.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_int open_sessions;

static void before_mpi_ends(void) {
  ru_release_freed_requests();
  ru_watching_end();
  ru_slow_note_print();
}

static void after_mpi_has_started(void) {
  ru_slow_note_start_clock();
  ru_watching_begin();
  if (ru_setting_choice(ru_environ(), "RUNUP_CLAIM") < 0)
    ru_print_bad_setting("RUNUP_CLAIM");
}

static int at_finalize(MPI_Comm comm, int key, void *value, void *unused) {
  (void)comm, (void)key, (void)value, (void)unused;
  if (open_sessions == 0)
    before_mpi_ends();
  return MPI_SUCCESS;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the oldest last. So this one comes
 * after the program's callbacks, which may still communicate. */
static void watch_for_finalize(void) {
  static atomic_flag is_watching = ATOMIC_FLAG_INIT;
  int key = MPI_KEYVAL_INVALID;
  if (atomic_flag_test_and_set(&is_watching) ||
      PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL) != MPI_SUCCESS)
    return;
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  PMPI_Comm_free_keyval(&key);
}

static void set_plan(const ru_staging_plan *plan);
static ru_staging_calls calls = {ru_layer_pause, set_plan, false};

static void set_plan(const ru_staging_plan *plan) {
  MPI_Comm parent = MPI_COMM_NULL;
  if (!ru_has_world())
    return;
  watch_for_finalize();
  if (PMPI_Comm_get_parent(&parent) == MPI_SUCCESS && parent != MPI_COMM_NULL)
    ru_layer_expect_other_job();
  if (!calls.only_watches)
    ru_layer_set_plan(plan);
  after_mpi_has_started();
}

static bool needs_staging(const struct link_map *object) {
  const char *names = NULL;
  for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_STRTAB)
      names = (const char *)entry->d_un.d_ptr; // NOLINT(performance-no-int-to-ptr)
  for (const ElfW(Dyn) *entry = object->l_ld; names && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED && strstr(names + entry->d_un.d_val, "librunup_staging.so"))
      return true;
  return false;
}

/* A program that links this library relies on it, so `runup watch` leaves its staging on. */
__attribute__((constructor)) static void check_for_watch(void) {
  calls.only_watches = getenv(RU_ONLY_WATCH) != NULL;
  for (const struct link_map *each = _r_debug.r_map; calls.only_watches && each;
       each = each->l_next)
    calls.only_watches = !needs_staging(each);
  if (calls.only_watches)
    ru_layer_set_plan(&(ru_staging_plan){.device = -1, .is_assumed = true});
}

static bool precedes_mpi;

/* Behind MPI no function of this library is called, so only its loading can say so. The next
 * PMPI_Send after this library is MPI's exactly if this library comes first. */
__attribute__((constructor)) static void check_link_order(void) {
  const void *next = dlsym(RTLD_NEXT, "PMPI_Send");
  precedes_mpi = next && next != dlsym(RTLD_DEFAULT, "PMPI_Send");
  /* The runup command loads the library privately, only to see that it can be loaded. */
  if (!precedes_mpi && dlsym(dlopen(NULL, RTLD_LAZY), "runup_staging_library"))
    ru_print_wrong_link_order();
}

/* Only check_link_order looks for this, to see whether the library is in the global scope. */
RUNUP_API const char runup_staging_library[] = RUNUP_VERSION_STRING;

const ru_staging_calls *ru_own_staging_calls(void) {
  return precedes_mpi ? &calls : NULL;
}

static int after_finalize(int code) {
  if (open_sessions > 0 || ru_has_world())
    return ru_layer_result(code, ru_deliver_freed_receives(), (ru_error_target){0});
  ru_type_cache_set_ended(true);
  ru_deliver_released_receives();
  ru_type_cache_set_ended(false); /* a new session can start MPI again */
  return code;
}

int ru_finalize(int (*next)(void)) {
  return after_finalize(next());
}

int ru_disconnect(int (*next)(MPI_Comm *), MPI_Comm *comm) {
  ru_wait_for_freed_requests(comm ? *comm : MPI_COMM_NULL);
  int code = next(comm);
  return ru_layer_result(code, ru_deliver_arriving_receives(), (ru_error_target){0});
}

#if RU_HAVE_MPI_4_CALLS
int ru_init_session(int (*next)(MPI_Info, MPI_Errhandler, MPI_Session *), MPI_Info info,
                    MPI_Errhandler handler, MPI_Session *session) {
  int code = next(info, handler, session);
  open_sessions += code == MPI_SUCCESS;
  ru_layer_note_session();
  after_mpi_has_started();
  return code;
}

int ru_finalize_session(int (*next)(MPI_Session *), MPI_Session *session) {
  if (--open_sessions == 0 && !ru_has_world())
    before_mpi_ends();
  return after_finalize(next(session));
}
#endif
