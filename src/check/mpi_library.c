#include "check/mpi_library.h"

#include "base/symbol.h"
#include "base/system.h"
#include "base/text.h"

#include <string.h>
#include <unistd.h>

/* A library's text may name the one that it was made from, so derivatives come first. */
static const struct {
  ru_mpi_family family;
  const char *name;
  const char *mark;
  const char *before_version;
} libraries[] = {
    {RU_MPI_SPECTRUM, "IBM Spectrum MPI", "Spectrum MPI", "Open MPI v"},
    {RU_MPI_CRAY, "Cray MPICH", "CRAY MPICH", "CRAY MPICH"},
    {RU_MPI_INTEL, "Intel MPI", "Intel(R) MPI", "Intel(R) MPI"},
    {RU_MPI_PARASTATION, "ParaStation MPI", "ParaStation MPI", "ParaStation MPI"},
    {RU_MPI_MVAPICH, "MVAPICH", "MVAPICH", "Version"},
    {RU_MPI_OPEN_MPI, "Open MPI", "Open MPI", "Open MPI"},
    {RU_MPI_MPICH, "MPICH", "MPICH", "MPICH"},
};

static void read_version(ru_mpi_library *library, const char *text) {
  text += strcspn(text, "0123456789\n");
  RU_FORMAT(library->version, "%.*s", (int)strcspn(text, " ,\t\r\n"), text);
  ru_parse_count((ru_span){text, strspn(text, "0123456789")}, &library->major);
}

ru_mpi_library ru_mpi_identify(const char *text) {
  ru_mpi_library library = {.family = RU_MPI_UNKNOWN};
  RU_FORMAT(library.name, "%.*s", (int)strcspn(text, ",\r\n"), text);
  for (int i = 0; i < RU_COUNT(libraries) && library.family == RU_MPI_UNKNOWN; i++) {
    if (!strstr(text, libraries[i].mark))
      continue;
    library.family = libraries[i].family;
    RU_FORMAT(library.name, "%s", libraries[i].name);
    const char *before_version = strstr(text, libraries[i].before_version);
    if (before_version)
      read_version(&library, before_version);
  }
  ru_make_printable(library.name);
  ru_make_printable(library.version);
  return library;
}

bool ru_mpi_is_open_mpi(const ru_mpi_library *library) {
  return library->family == RU_MPI_OPEN_MPI || library->family == RU_MPI_SPECTRUM;
}

/* This reads an internal variable, since no public call tells. MPI_T cannot be used: starting it
 * reopens every component. */
bool ru_open_mpi_selected(const char *name) {
  /* How every component of Open MPI 4 and 5 begins. */
  const struct {
    int layout_version[3];
    char project[16];
    int project_version[3];
    char framework[32];
    int framework_version[3];
    char name[64];
  } *selected = dlsym(RTLD_DEFAULT, "mca_pml_base_selected_component");
  return selected && memcmp(selected->framework, "pml", sizeof "pml") == 0 &&
         strncmp(selected->name, name, sizeof selected->name) == 0;
}

/* MPICH learns of a free by intercepting it, which fails if the GPU runtime is linked first.
 * MVAPICH 3 and 4 are made from versions of MPICH that have this fault. */
bool ru_mpi_reuses_stale_ipc_handles(const ru_mpi_library *library) {
  bool affected = (library->family == RU_MPI_MPICH && strverscmp(library->version, "4.3.1") < 0) ||
                  (library->family == RU_MPI_MVAPICH && library->major >= 3);
  return affected && ru_mpi_claim(library, ru_backend) != RUNUP_CLAIM_NO;
}

bool ru_process_is_julia(void) {
  return ru_library_is_loaded("libjulia.");
}

const char *ru_way_to_site_mpi(const char *file) {
  if (ru_process_is_julia())
    return " Or point Julia at the site's MPI, with MPIPreferences.use_system_binary().";
  char records[1024]; /* which conda keeps beside an environment's lib */
  const char *slash = strrchr(file, '/');
  RU_FORMAT(records, "%.*s/../conda-meta", slash ? (int)(slash - file) : 0, file);
  if (access(records, F_OK) != 0)
    return "";
  return " Or let conda use the site's MPI: conda install 'openmpi=X.Y.*=external_*' with its "
         "version for X.Y, or the same for mpich.";
}

bool ru_cray_gpu_support_is_on(ru_env env) {
  return ru_env_count(env, "MPICH_GPU_SUPPORT_ENABLED") > 0;
}

const ru_vendor *ru_cray_gtl_loaded(void) {
  const ru_vendor *found = NULL;
  for (const ru_vendor *const *vendor = ru_vendors; *vendor && found != ru_backend; vendor++)
    if ((*vendor)->mpi.gtl && ru_library_is_loaded((*vendor)->mpi.gtl))
      found = *vendor;
  return found;
}

static runup_claim claim_of(bool yes) {
  return yes ? RUNUP_CLAIM_YES : RUNUP_CLAIM_NO;
}

/* The queries are looked up by name, since no MPI has them all and its headers can be wrong. */
static runup_claim ask_open_mpi(const ru_vendor *vendor) {
  int (*query)(void);
  const char *name = vendor->mpi.open_mpi_query;
  int answer = name && RU_FIND_FUNCTION(query, RTLD_DEFAULT, name) ? query() : RU_NO_SUCH_QUERY;
  return answer == RU_NO_SUCH_QUERY ? RUNUP_CLAIM_NONE : claim_of(answer);
}

/* MPICH has Open MPI's query too, but in MPICH 3.4 that aborts when the answer is yes. */
static runup_claim ask_mpich(const ru_mpi_library *library, const ru_vendor *vendor) {
  int (*query)(int, int *);
  int yes = 0;
  /* A GPU type that it does not know is an error on MPI_COMM_WORLD, and so fatal. */
  if (!vendor->mpi.mpich_has_query || library->major < vendor->mpi.first_mpich ||
      !RU_FIND_FUNCTION(query, RTLD_DEFAULT, "MPIX_GPU_query_support") ||
      query(vendor->mpi.mpich_gpu_type, &yes) != 0)
    return RUNUP_CLAIM_NONE;
  return claim_of(yes);
}

runup_claim ru_mpi_claim(const ru_mpi_library *library, const ru_vendor *vendor) {
  switch (library->family) {
  case RU_MPI_OPEN_MPI:
  case RU_MPI_PARASTATION:
    return ask_open_mpi(vendor);
  case RU_MPI_MPICH:
  case RU_MPI_MVAPICH:
    return ask_mpich(library, vendor);
  case RU_MPI_CRAY: /* its query is not documented, but its variable and its library are */
    return claim_of(ru_cray_gpu_support_is_on(ru_environ()) && ru_cray_gtl_loaded() == vendor);
  case RU_MPI_INTEL:
    return vendor->mpi.intel_mpi_has_query ? ask_mpich(library, vendor) : RUNUP_CLAIM_NONE;
  default: /* Spectrum's answer is wrong both ways */
    return RUNUP_CLAIM_NONE;
  }
}
