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

/* For the end of MPI, which a new session can start again. */
void ru_type_cache_forget_keys(void);
