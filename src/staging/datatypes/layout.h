/* What staging needs to know of a datatype. It is worked out once, and kept as an attribute. */
#pragma once

#include "staging/types.h"

/* NULL on failure. */
ru_layout *ru_layout_acquire(MPI_Datatype type, ru_staging_error *error);
/* Accepts NULL. */
void ru_layout_release(ru_layout *layout);

static inline MPI_Datatype ru_packed_type(const ru_layout *layout, MPI_Datatype type) {
  return layout->packed_type == MPI_DATATYPE_NULL ? type : layout->packed_type;
}
