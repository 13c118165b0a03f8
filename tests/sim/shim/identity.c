/* Which MPI the shim says it is, and what it claims about GPUs. */
#include "shim.h"

#include <stdio.h>
#include <string.h>

enum { MPICH_CUDA, MPICH_LEVEL_ZERO, MPICH_HIP };

#ifdef SIM_HIP
enum { OWN_VENDOR = MPICH_HIP };
#elif defined(SIM_LEVEL_ZERO)
enum { OWN_VENDOR = MPICH_LEVEL_ZERO };
#else
enum { OWN_VENDOR = MPICH_CUDA };
#endif

static const char *version_text(const char *setting) {
  static const char *const texts[][2] = {
      {"openmpi4", "Open MPI v4.1.5, package: Open MPI Distribution, ident: 4.1.5"},
      {"openmpi5", "Open MPI v5.0.8, package: Open MPI Distribution, ident: 5.0.8"},
      {"spectrum", "Open MPI v10.4.0.03rtm4, package: IBM Spectrum MPI, ident: 10.4.0.03rtm4"},
      {"mpich", "MPICH Version:      4.2.1\nMPICH Device:       ch4:ofi\n"},
      {"cray", "MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)\n"},
      {"intel", "Intel(R) MPI Library 2021.13 for Linux* OS\n"},
      {"parastation", "=== ParaStation MPI 5.9.2-1 ===\nMPICH Version:      4.1.2\n"},
      {"mvapich2", "MVAPICH2 Version      :\t2.3.6\n"},
      {"mvapich", "MVAPICH Version:        3.0\n"}};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    if (strcmp(setting, texts[i][0]) == 0)
      return texts[i][1];
  return setting;
}

int MPI_Get_library_version(char *text, int *length) {
  const char *setting = sim_setting("SHIM_VERSION");
#ifdef MPICH_VERSION
  if (!setting) /* unless it is asked to, the shim has none of the faults of older versions */
    setting = "MPICH Version: 4.3.1";
#endif
  if (!setting)
    return REAL(Get_library_version)(text, length);
  snprintf(text, MPI_MAX_LIBRARY_VERSION_STRING, "%s", version_text(setting));
  *length = (int)strlen(text);
  return MPI_SUCCESS;
}

static bool claim_is(const char *word) {
  const char *claim = sim_setting("SHIM_CLAIM");
  return strcmp(claim ? claim : "yes", word) == 0;
}

static bool mpi_is_up(void) {
  return sim_find("MPI_Init-returned", SIM_ANY_DEVICE) >= 0;
}

static int query_cuda(void) {
  return mpi_is_up() && claim_is("yes") && (int)OWN_VENDOR == MPICH_CUDA;
}

static int query_rocm(void) {
  return mpi_is_up() && claim_is("yes") && (int)OWN_VENDOR == MPICH_HIP;
}

static int query_vendor(int vendor, int *supported) {
  if (!mpi_is_up())
    shim_die("MPIX_GPU_query_support", "called before MPI_Init");
  *supported = claim_is("yes") && vendor == OWN_VENDOR;
  return MPI_SUCCESS;
}

/* The queries are indirect functions. dlsym returns whatever the resolver does, so NULL hides the
 * symbol of the real MPI too. */
typedef int plain_query(void);
typedef int vendor_query(int, int *);

__attribute__((used)) static plain_query *resolve_cuda(void) {
  return claim_is("none") ? NULL : query_cuda;
}

__attribute__((used)) static plain_query *resolve_rocm(void) {
  return claim_is("none") ? NULL : query_rocm;
}

__attribute__((used)) static vendor_query *resolve_vendor(void) {
  return claim_is("none") ? NULL : query_vendor;
}

plain_query MPIX_Query_cuda_support __attribute__((ifunc("resolve_cuda")));
plain_query MPIX_Query_rocm_support __attribute__((ifunc("resolve_rocm")));
vendor_query MPIX_GPU_query_support __attribute__((ifunc("resolve_vendor")));

ALSO_AS_PMPI(Get_library_version);
