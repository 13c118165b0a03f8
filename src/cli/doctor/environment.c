#include "cli/doctor/environment.h"

#include "base/text.h"
#include "vendor/vendor.h"

#include <limits.h>
#include <link.h>
#include <runup/runup.h>
#include <stdlib.h>
#include <string.h>

/* Whole names and not prefixes, since launchers keep keys in variables such as
 * OMPI_MCA_orte_precondition_transports and SLURM_JWT. */
static const char listed_variables[] =
    "LD_PRELOAD,KOKKOS_DEVICE_ID,KOKKOS_MAP_DEVICE_ID_BY,KOKKOS_VISIBLE_DEVICES,OMP_NUM_THREADS,"
    "OMP_PLACES,OMP_PROC_BIND,OMPI_MCA_accelerator,OMPI_MCA_btl,OMPI_MCA_coll,OMPI_MCA_mtl,"
    "OMPI_MCA_osc,OMPI_MCA_pml,OMPI_MCA_smsc,UCX_MEMTYPE_CACHE,UCX_MODULES,UCX_NET_DEVICES,"
    "UCX_RNDV_SCHEME,UCX_RNDV_THRESH,UCX_TLS,FI_EFA_ENABLE_SHM_TRANSFER,FI_EFA_USE_DEVICE_RDMA,"
    "FI_HMEM,FI_MR_CACHE_MONITOR,FI_PROVIDER,MPICH_GPU_IPC_ENABLED,MPICH_GPU_SUPPORT_ENABLED,"
    "MPICH_OFI_NIC_POLICY,MPICH_SMP_SINGLE_COPY_MODE,MPIR_CVAR_ENABLE_GPU,MVP_ENABLE_GPU,"
    "MPIR_CVAR_CH4_IPC_GPU_P2P_THRESHOLD,I_MPI_OFFLOAD_IPC,"
    "I_MPI_FABRICS,I_MPI_OFFLOAD,I_MPI_OFFLOAD_MODE,SLURM_CPU_BIND_TYPE,SLURM_GPU_BIND,"
    "SLURM_GPUS_PER_NODE,SLURM_GPUS_PER_TASK,SLURM_MPI_TYPE";

static json_t *json_of_text(const char *text, size_t length) {
  char *copy = strndup(text, length);
  if (copy)
    ru_make_printable(copy);
  json_t *value = json_string(copy);
  free(copy);
  return value;
}

static void add_variable(json_t *variables, const char *name) {
  const char *value = ru_env_get(ru_environ(), name);
  if (value)
    json_object_set_new(variables, name, json_of_text(value, strlen(value)));
}

static void add_listed(json_t *variables, const char *list) {
  for (ru_span name; ru_next_item(&list, &name);) {
    ru_text whole;
    RU_FORMAT(whole.text, "%.*s", (int)name.length, name.start);
    add_variable(variables, whole.text);
  }
}

static json_t *json_of_variables(void) {
  json_t *variables = json_object();
  for (int i = 0; runup_setting_at(i); i++)
    add_variable(variables, runup_setting_at(i)->name);
  for (const ru_vendor *const *vendor = ru_vendors; *vendor; vendor++) {
    for (const char *const *mask = (*vendor)->masks; *mask; mask++)
      add_variable(variables, *mask);
    add_listed(variables, (*vendor)->reported_variables);
    add_variable(variables, (*vendor)->mpi.open_mpi_switch);
    add_variable(variables, (*vendor)->mpi.mvapich2_switch);
    add_variable(variables, (*vendor)->mpi.btl_peer_switch);
    add_variable(variables, (*vendor)->mpi.mvapich2_peer_switch);
  }
  add_listed(variables, listed_variables);
  return variables;
}

static json_t *json_of_job_id(void) {
  static const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"};
  for (int i = 0; i < RU_COUNT(names); i++) {
    ru_span id = ru_trim(ru_env_get(ru_environ(), names[i]));
    if (id.length > 0)
      return json_of_text(id.start, id.length);
  }
  return json_null();
}

static json_t *json_of_modules(void) {
  json_t *modules = json_array();
  for (const char *rest = ru_env_get(ru_environ(), "LOADEDMODULES"); rest && *rest;) {
    size_t length = strcspn(rest, ":");
    if (length > 0)
      json_array_append_new(modules, json_of_text(rest, length));
    rest += length + (rest[length] == ':');
  }
  return modules;
}

json_t *describe_environment(void) {
  return json_pack("{so so s[] so}", "job_id", json_of_job_id(), "modules", json_of_modules(),
                   "libraries", "variables", json_of_variables());
}

static bool starts_with_any(const char *name, const char *list) {
  for (ru_span start; ru_next_item(&list, &start);)
    if (strncmp(name, start.start, start.length) == 0)
      return true;
  return false;
}

static bool bears_on_transfers(const char *name) {
  for (const ru_vendor *const *vendor = ru_vendors; *vendor; vendor++)
    if (starts_with_any(name, (*vendor)->reported_libraries))
      return true;
  return starts_with_any(name, "libmpi,libucp.,libfabric.,libpmi");
}

/* The real path has the whole version, and shows through a site's links. */
static int add_library(struct dl_phdr_info *object, size_t size, void *libraries) {
  (void)size;
  const char *slash = strrchr(object->dlpi_name, '/');
  char path[PATH_MAX];
  if (slash && bears_on_transfers(slash + 1) && realpath(object->dlpi_name, path))
    json_array_append_new(libraries, json_of_text(path, strlen(path)));
  return 0;
}

void add_libraries(json_t *environment) {
  json_t *libraries = json_array();
  dl_iterate_phdr(add_library, libraries);
  json_object_set_new(environment, "libraries", libraries);
}
