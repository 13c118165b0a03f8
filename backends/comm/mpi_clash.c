/* Finding an MPI whose handles and constants are not those that runup was compiled with. Libraries
 * that share an interface, as Intel MPI and Cray MPICH do with MPICH, may stand in for each other.
 */
#include "comm/mpi_comm.h"

#include "base/symbol.h"

#include <string.h>

typedef enum mpi_interface { OPEN_MPIS, MPICHS, STANDARD, UNKNOWN } mpi_interface;

/* The first two have the third's function too, from MPI 5 on, so it is tried last. */
static const char *const telltale_functions[UNKNOWN] = {[OPEN_MPIS] = "OMPI_C_MPI_COMM_DUP_FN",
                                                        [MPICHS] = "MPIR_Dup_fn",
                                                        [STANDARD] = "MPI_Abi_get_version"};

#if defined(MPI_ABI_VERSION)
static const mpi_interface own_interface = STANDARD;
#elif defined(OPEN_MPI)
static const mpi_interface own_interface = OPEN_MPIS;
#elif defined(MPICH_VERSION) || defined(MPICH_NAME)
static const mpi_interface own_interface = MPICHS;
#else
static const mpi_interface own_interface = UNKNOWN;
#endif

static const char *file_with(void *scope, const char *function) {
  void *address = dlsym(scope, function);
  Dl_info where;
  return address && dladdr(address, &where) ? where.dli_fname : NULL;
}

static mpi_interface interface_of(const char *file) {
  void *library = file ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!library)
    return UNKNOWN;
  mpi_interface found = 0;
  for (; found < UNKNOWN; found++) {
    const char *owner = file_with(library, telltale_functions[found]);
    if (owner && strcmp(owner, file) == 0)
      break;
  }
  dlclose(library);
  return found;
}

static bool is_other(const char *file) {
  mpi_interface found = interface_of(file);
  return own_interface != UNKNOWN && found != UNKNOWN && found != own_interface;
}

ru_mpi_clash ru_comm_find_clash(void) {
  const char *called = file_with(RTLD_DEFAULT, "PMPI_Initialized");
  if (is_other(called))
    return (ru_mpi_clash){RU_MPI_LIBRARY, called, true};
  for (mpi_interface each = 0; each < STANDARD; each++) {
    const char *file =
        each == own_interface ? NULL : file_with(RTLD_DEFAULT, telltale_functions[each]);
    if (is_other(file))
      return (ru_mpi_clash){called ? called : RU_MPI_LIBRARY, file, false};
  }
  return (ru_mpi_clash){0};
}
