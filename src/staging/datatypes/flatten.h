/* From the arguments that made a datatype to its strips. */
#pragma once

#include "staging/datatypes/type_contents.h"
#include "staging/types.h"

/* `members` has the layout of each of the contents' types. */
bool ru_flatten(ru_type_contents *contents, ru_layout *const *members, ru_strips *strips,
                ru_staging_error *error);
