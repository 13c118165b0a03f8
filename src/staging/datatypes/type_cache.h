/* What staging has worked out about a derived datatype is kept as an attribute of the type. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

typedef enum ru_cached_fact { RU_CACHED_LAYOUT, RU_CACHED_PARTS, RU_CACHED_FACTS } ru_cached_fact;

/* NULL if there is none. */
void *ru_type_cache_get(ru_cached_fact fact, MPI_Datatype type);

/* False if the value was not kept. Otherwise `forget` gets it when the type is freed. */
bool ru_type_cache_set(ru_cached_fact fact, MPI_Datatype type, void *value,
                       MPI_Type_delete_attr_function *forget);

/* Frees a type, unless MPI has ended. MPI_Finalized does not tell of the end of a last session. */
void ru_type_free(MPI_Datatype *type);
void ru_type_cache_set_ended(bool has_ended);
