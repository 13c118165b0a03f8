#include "check/remedies/evidence.h"

#include "base/symbol.h"
#include "base/system.h"
#include "base/text.h"
#include "comm/comm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LITTLE_MEMORY = 64 << 20 }; /* what Docker gives for both kinds */
enum { FEW_FILES = 256 };

static bool is_at_most(int resource, rlim_t amount) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur <= amount;
}

/* It does not try process_vm_readv, since a filter may kill the process for that. */
static ru_confinement find_confinement(void) {
  char filter[8];
  char scope[8];
  char users[64];
  ru_read_line("/proc/self/status", "Seccomp:", filter, sizeof filter);
  ru_read_line("/proc/sys/kernel/yama/ptrace_scope", "", scope, sizeof scope);
  ru_read_line("/proc/self/uid_map", "", users, sizeof users);
  struct statvfs shared;
  return (ru_confinement){
      .filters_system_calls = filter[0] > '0',
      .ptrace_restricted = scope[0] > '0',
      .has_user_namespace = users[0] && !strstr(users, "4294967295"), /* the host's maps them all */
      .little_shared_memory = statvfs("/dev/shm", &shared) == 0 && shared.f_blocks > 0 &&
                              shared.f_bavail * shared.f_frsize <= LITTLE_MEMORY,
      .little_locked_memory =
          is_at_most(RLIMIT_MEMLOCK, LITTLE_MEMORY) && access("/dev/infiniband", F_OK) == 0,
      .has_container_bridge = access("/sys/class/net/docker0", F_OK) == 0,
      .little_address_space =
          is_at_most(RLIMIT_AS, RLIM_INFINITY - 1), /* a GPU runtime reserves much */
      .few_files = is_at_most(RLIMIT_NOFILE, FEW_FILES)};
}

static bool has_peer_memory_module(void) {
  for (const char *const *path = ru_backend->peer_memory_files; *path; path++)
    if (access(*path, F_OK) == 0)
      return true;
  return false;
}

/* Another module may load the library although UCX_MODULES leaves it out. */
static bool ucx_uses_gpu_module(const ru_vendor_mpi *names) {
  return names->ucx_library && ru_library_is_loaded(names->ucx_library) &&
         !ru_list_leaves_out(ru_env_value(ru_environ(), "UCX_MODULES"), names->component,
                             names->component);
}

/* UCX has no call that returns one setting, but it prints all of them, one to a line. */
static void print_ucx_settings(void *library, FILE *stream) {
  enum { PRINT_VALUES = 1 };
  int (*read_config)(const char *prefix, const char *file, void **config);
  void (*print)(const void *config, FILE *stream, const char *title, int flags);
  void (*release)(void *config);
  void *config = NULL;
  if (!RU_FIND_FUNCTION(read_config, library, "ucp_config_read") ||
      !RU_FIND_FUNCTION(print, library, "ucp_config_print") ||
      !RU_FIND_FUNCTION(release, library, "ucp_config_release") ||
      (signed char)read_config("MPI", NULL, &config) != 0) /* the status is one byte */
    return;
  print(config, stream, "", PRINT_VALUES);
  release(config);
}

/* Asks the loaded UCX for UCX_TLS, which a ucx.conf may give too. Leaves text alone on failure. */
static void read_ucx_transports(char *text, size_t capacity) {
  static const char key[] = "\nUCX_TLS=";
  void *library = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (!library)
    return;
  char *settings = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&settings, &length);
  if (stream) {
    print_ucx_settings(library, stream);
    const char *line = fclose(stream) == 0 ? strstr(settings, key) : NULL;
    if (line)
      ru_format(text, capacity, "%.*s", (int)strcspn(line + strlen(key), "\n"), line + strlen(key));
  }
  free(settings);
  dlclose(library);
}

ru_evidence ru_gather_evidence(const ru_mpi_library *mpi) {
  const char *component = ru_backend->mpi.component;
  ru_evidence seen = {.env = ru_environ(),
                      .mpi = *mpi,
                      .vendor = ru_backend,
                      .gtl = ru_cray_gtl_loaded(),
                      .mpi_built_for_gpu = component && ru_comm_is_built_for(component),
                      .ucx_loaded = ru_library_is_loaded("libucp."),
                      .ucx_gpu_module_loaded = ucx_uses_gpu_module(&ru_backend->mpi),
                      .ucx_selected = ru_mpi_is_open_mpi(mpi) && ru_open_mpi_selected("ucx"),
                      .ob1_selected = ru_mpi_is_open_mpi(mpi) && ru_open_mpi_selected("ob1"),
                      .is_julia = ru_process_is_julia(),
                      .is_python = dlsym(RTLD_DEFAULT, "Py_IsInitialized") != NULL,
                      .confinement = find_confinement(),
                      .peer_memory_module = has_peer_memory_module()};
  if (seen.ucx_selected && seen.ucx_gpu_module_loaded)
    read_ucx_transports(seen.ucx_transports, sizeof seen.ucx_transports);
  return seen;
}

bool ru_is_switched_off(const ru_evidence *seen, const char *variable) {
  return ru_span_is_one_of(ru_trim(ru_env_get(seen->env, variable)), "0,false,no,off");
}

/* Under --gpu-bind=none, any mask is the user's own. */
bool ru_slurm_binds_gpus(const ru_evidence *seen) {
  const char *binding = ru_env_value(seen->env, "SLURM_GPU_BIND");
  if (!binding)
    binding = ru_env_value(seen->env, "SLURMD_TRES_BIND");
  return binding ? !strstr(binding, "none")
                 : ru_env_value(seen->env, "SLURM_GPUS_PER_TASK") != NULL;
}

bool ru_list_leaves_out(const char *list, const char *part, const char *alias) {
  if (!list)
    return false;
  list = ru_trim(list).start;
  bool excludes = *list == '^';
  bool named = false;
  list += excludes;
  for (ru_span item; ru_next_item(&list, &item);)
    named = named || ru_span_is(item, part) || ru_span_is(item, alias) || ru_span_is(item, "all");
  return named == excludes;
}

/* Open MPI unloads a UCX that it finds unfit, so there its absence proves nothing. */
bool ru_may_use_ucx(const ru_evidence *seen) {
  return ru_mpi_is_open_mpi(&seen->mpi)
             ? !ru_list_leaves_out(ru_env_value(seen->env, "OMPI_MCA_pml"), "ucx", "ucx")
             : seen->ucx_loaded;
}

const char *ru_ucx_transports(const ru_evidence *seen) {
  return seen->ucx_transports[0] ? seen->ucx_transports : ru_env_value(seen->env, "UCX_TLS");
}

bool ru_ucx_gpu_transport_is_off(const ru_evidence *seen) {
  const ru_vendor_mpi *names = &seen->vendor->mpi;
  return names->ucx_transport &&
         ru_list_leaves_out(ru_ucx_transports(seen), names->ucx_transport, names->component);
}

/* Open MPI hands UCX the program's pointer, and its own claim says nothing of what UCX can do. */
runup_claim ru_likely_support(const ru_evidence *seen) {
  if (!seen->ucx_selected || !seen->ucx_loaded)
    return seen->claim;
  if (seen->ucx_gpu_module_loaded && !ru_ucx_gpu_transport_is_off(seen))
    return RUNUP_CLAIM_YES;
  return seen->claim == RUNUP_CLAIM_YES ? RUNUP_CLAIM_NONE : seen->claim;
}
