/* librunup_hook.so: the start-up sequence around a program's own MPI_Init. With RU_HOOK_STAGES, it
 * is a part of librunup_staging.so.
 *
 * Fortran bindings of every spelling end in MPI_Init or PMPI_Init, so those are all that is
 * wrapped. Each call goes on to the next library that has it, which keeps profilers working. */
#include "api/hook.h"
#include "api/preload.h"
#include "base/symbol.h"
#include "check/mpi_library.h"
#include "findings/log.h"
#include "hook/late_mask.h"
#include "launcher/launcher.h"
#include "settings/settings.h"

#include <link.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct init_call {
  const char *name;
  int *argc;
  char ***argv;
  bool with_threads;
  int required, *provided;
  int result;
} init_call;

static atomic_bool passes_through, is_for_other_mpi, may_have_stub;
static ru_hook_outcome outcome;

#ifdef RU_HOOK_STAGES
#define STAGING ru_own_staging_calls()
#else
#define STAGING NULL
#endif

void runup_hook_hand_over(const char *version, ru_preload_table *table) {
  passes_through = true;
  if (strcmp(version, RUNUP_VERSION_STRING) == 0) {
    for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
      table->printed[id] = table->printed[id] ? table->printed[id] : outcome.printed[id];
    if (!table->staging)
      table->staging = STAGING;
  }
  ru_hand_over *next; /* a process may have both the hook and staging */
  if (RU_FIND_FUNCTION(next, RTLD_NEXT, __func__))
    next(version, table);
}

static int pass_on(const init_call *call) {
  int (*plain)(int *, char ***);
  int (*threaded)(int *, char ***, int, int *);
  if (call->with_threads && RU_FIND_FUNCTION(threaded, RTLD_NEXT, call->name))
    return threaded(call->argc, call->argv, call->required, call->provided);
  if (!call->with_threads && RU_FIND_FUNCTION(plain, RTLD_NEXT, call->name))
    return plain(call->argc, call->argv);
  return MPI_ERR_OTHER;
}

static bool start_programs_mpi(void *context) {
  init_call *call = context;
  call->result = pass_on(call);
  return call->result == MPI_SUCCESS;
}

/* The file that has this function, among a loaded object and its dependencies; or NULL. */
static const char *file_with(const char *object, const char *function) {
  void *handle = object[0] ? dlopen(object, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!handle)
    return NULL;
  void *address = dlsym(handle, function);
  dlclose(handle);
  Dl_info where;
  return address && dladdr(address, &where) ? where.dli_fname : NULL;
}

static const char *mpi_used_by(const char *object) {
  return file_with(object, "PMPI_Initialized");
}

#ifdef RU_HOOK_STAGES
/* Staging stands in for hundreds of calls, whose handles would reach it cut short. */
static void meet_other_mpi(const char *own, const char *other, int rank) {
  char seen[RU_SENTENCES_SIZE];
  RU_FORMAT_PRINTABLE(seen, "Staging was built with %s, but the program uses %s.", own, other);
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "Build runup with the program's MPI.%s", ru_way_to_site_mpi(other));
  if (ru_is_sampled_rank(rank, -1))
    (void)fputs(
        ru_lone_message(RU_OTHER_MPI, RUNUP_SEVERITY_ERROR, "start MPI", rank, seen, remedy).text,
        stderr);
  else
    sleep(1); /* the launcher may end the ranks that print as soon as this one has ended */
  exit(EXIT_FAILURE);
}
#else
static void meet_other_mpi(const char *own, const char *other, int rank) {
  char seen[RU_SENTENCES_SIZE];
  RU_FORMAT_PRINTABLE(seen, "The hook was built with %s, but the program uses %s.", own, other);
  if (rank == 0 && !passes_through)
    (void)fprintf(stderr,
                  "runup: warning [hook-other-mpi] %s The hook does nothing.\n"
                  "  Try: Build runup with the program's MPI, or use `runup exec`.%s\n",
                  seen, ru_way_to_site_mpi(other));
  is_for_other_mpi = true;
}
#endif

/* Handles and constants of one MPI crash another. If this were inlined, its messages would take up
 * stack throughout the start-up. */
__attribute__((noinline)) static void look_for_other_mpi(void) {
  Dl_info hook;
  const char *own = dladdr(&passes_through, &hook) ? mpi_used_by(hook.dli_fname) : NULL;
  for (const struct link_map *object = _r_debug.r_map; own && object; object = object->l_next) {
    const char *other = mpi_used_by(object->l_name);
    if (!other && file_with(object->l_name, "MPI_Init"))
      may_have_stub = true;
    if (other && strcmp(other, own) != 0) {
      int rank = ru_launch_read(ru_environ(), NULL).rank;
      meet_other_mpi(own, other, rank > 0 ? rank : 0);
      return;
    }
  }
}

/* The library brings MPI along, which would take the calls that a child means for its stub of MPI.
 * A process without a launcher keeps it, since that may go on to start ranks. */
static void keep_preload_from_children(void) {
  const char *preload = ru_last_value_of("LD_PRELOAD");
  char *kept = preload && ru_launch_read(ru_environ(), NULL).rank >= 0 ? strdup(preload) : NULL;
  if (!kept)
    return;
  char *end = kept;
  for (size_t length; *preload; preload += length) {
    length = strcspn(preload, ": ");
    const char *slash = memrchr(preload, '/', length);
    const char *name = slash ? slash + 1 : preload;
    length += preload[length] != '\0';
    if (!ru_starts_with(name, "librunup_hook.so") && !ru_starts_with(name, "librunup_staging.so"))
      end = mempcpy(end, preload, length);
  }
  *end = '\0';
  unsetenv("LD_PRELOAD"); /* it may be there twice */
  setenv("LD_PRELOAD", kept, 1);
  free(kept);
}

/* The program would not look at a status, and an error in MPI_Init is fatal in MPI too. */
static _Noreturn void end_job(void) {
  if (outcome.error_is_unprinted)
    ru_log(NULL, NULL, RUNUP_SEVERITY_ERROR, runup_last_error());
  runup_finalize();
  if (!outcome.mpi_failed)
    ru_comm_end();
  exit(EXIT_FAILURE);
}

/* Without the sequence, or before another copy of runup has run it. A plan without any verdict
 * stages everything. */
static int start_mpi_alone(const init_call *call) {
  int result = pass_on(call);
  const ru_staging_calls *staging = STAGING;
  if (staging)
    staging->set_plan(
        &(ru_staging_plan){.device = -1,
                           .is_assumed = ru_setting_is(ru_environ(), "RUNUP_DEVICE_MPI", "assume"),
                           .is_quiet = ru_setting_is(ru_environ(), "RUNUP_REPORT", "off")});
  return result;
}

static int run_sequence_around(init_call *call) {
  static atomic_bool has_looked;
  if (!atomic_exchange(&has_looked, true)) {
    look_for_other_mpi();
    keep_preload_from_children();
  }
  bool has_handed_over = atomic_exchange(&passes_through, true);
  if (is_for_other_mpi || ru_comm_state_now() != RU_COMM_NOT_STARTED)
    return pass_on(call);
  const ru_staging_calls *staging = STAGING;
  if (has_handed_over || ru_setting_is(ru_environ(), "RUNUP_HOOK", "off") ||
      (staging && staging->only_watches))
    return start_mpi_alone(call);
  /* Serial programs link stubs of MPI, and inherit the hook as children of a rank. Only the call
   * itself tells a stub from a tracing tool. */
  call->result = may_have_stub ? pass_on(call) : MPI_SUCCESS;
  if (may_have_stub && ru_comm_state_now() != RU_COMM_RUNNING)
    return call->result;

  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  if (ru_is_gpu_build())
    options.gpu = RUNUP_GPU_OPTIONAL; /* the program may not use one */
  options.remedy = "Turn off the program's use of GPU-aware MPI.";
  outcome = ru_init_for_hook(call->argc, call->argv, &options, start_programs_mpi, call);
  if (outcome.status != RUNUP_OK && call->result == MPI_SUCCESS)
    end_job();
  if (outcome.status == RUNUP_OK)
    ru_watch_for_late_mask();
  /* The program cannot query this copy of runup, so it is ended now. MPI and the device stay. */
  runup_finalize();
  return call->result;
}

RUNUP_API int MPI_Init(int *argc, char ***argv) {
  return run_sequence_around(&(init_call){.name = __func__, .argc = argc, .argv = argv});
}

RUNUP_API int PMPI_Init(int *argc, char ***argv) {
  return run_sequence_around(&(init_call){.name = __func__, .argc = argc, .argv = argv});
}

RUNUP_API int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  return run_sequence_around(
      &(init_call){__func__, argc, argv, true, required, .provided = provided});
}

RUNUP_API int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  return run_sequence_around(
      &(init_call){__func__, argc, argv, true, required, .provided = provided});
}

/* AddressSanitizer refuses to start behind a preloaded library. This one defines none of the
 * functions that it must come first for. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
RUNUP_API const char *__asan_default_options(void);
const char *__asan_default_options(void) {
  return "verify_asan_link_order=0";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
