#include "staging/datatypes/type_cache.h"

#include <stdatomic.h>
#include <stddef.h>

static atomic_int keys[RU_CACHED_FACTS] = {MPI_KEYVAL_INVALID, MPI_KEYVAL_INVALID};
static atomic_bool mpi_has_ended;

void *ru_type_cache_get(ru_cached_fact fact, MPI_Datatype type) {
  void *value = NULL;
  int found = 0;
  if (keys[fact] != MPI_KEYVAL_INVALID)
    PMPI_Type_get_attr(type, keys[fact], (void *)&value, &found);
  return found ? value : NULL;
}

/* An attribute is never replaced, since another thread may just have read it. A thread that finds
 * another one here does not cache its value, and so never waits. */
bool ru_type_cache_set(ru_cached_fact fact, MPI_Datatype type, void *value,
                       MPI_Type_delete_attr_function *forget) {
  static atomic_flag is_busy = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&is_busy))
    return false;
  int made = MPI_KEYVAL_INVALID;
  if (keys[fact] == MPI_KEYVAL_INVALID &&
      PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget, &made, NULL) == MPI_SUCCESS)
    keys[fact] = made;
  bool is_kept = keys[fact] != MPI_KEYVAL_INVALID && !ru_type_cache_get(fact, type) &&
                 PMPI_Type_set_attr(type, keys[fact], value) == MPI_SUCCESS;
  atomic_flag_clear(&is_busy);
  return is_kept;
}

void ru_type_free(MPI_Datatype *type) {
  int is_finalized = 0;
  if (*type != MPI_DATATYPE_NULL && !mpi_has_ended &&
      PMPI_Finalized(&is_finalized) == MPI_SUCCESS && !is_finalized)
    PMPI_Type_free(type);
}

void ru_type_cache_set_ended(bool has_ended) {
  mpi_has_ended = has_ended;
  for (int fact = 0; fact < RU_CACHED_FACTS; fact++)
    keys[fact] = MPI_KEYVAL_INVALID;
}
