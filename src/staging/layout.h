/* What staging needs to know of a datatype. It is worked out once, and kept as an attribute. */
#pragma once

#include "staging/layer.h"
#include "staging/strips.h"

#include <stdatomic.h>

typedef struct ru_layout {
  ru_strips strips;
  MPI_Datatype predefined_type; /* if this layout is kept for good; else MPI_DATATYPE_NULL */
  MPI_Aint extent, true_lower_bound, true_extent;
  /* A type with the same signature and no gaps, or MPI_DATATYPE_NULL if this is one itself. */
  MPI_Datatype packed_type;
  atomic_int references; /* so that it outlives a type that is freed before its request ends */
} ru_layout;

bool ru_is_predefined(MPI_Datatype type);

/* The layout of a predefined type without gaps that has been met before, or NULL. It does not ask
 * MPI, and the layout need not be released. */
ru_layout *ru_known_predefined(MPI_Datatype type);

/* NULL on failure. */
ru_layout *ru_layout_acquire(MPI_Datatype type, ru_staging_error *error);
/* Accepts NULL. */
void ru_layout_release(ru_layout *layout);

static inline MPI_Datatype ru_packed_type(const ru_layout *layout, MPI_Datatype type) {
  return layout->packed_type == MPI_DATATYPE_NULL ? type : layout->packed_type;
}
