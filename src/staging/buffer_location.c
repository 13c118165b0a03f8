#include "staging/buffer_location.h"

#include "staging/layout.h"

#include <stdlib.h>

static const ru_pointer_info on_host = {.device = -1};

static ru_pointer_info locate(uintptr_t address) {
  return ru_device_locate((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

/* A type made from addresses can join host variables and device arrays, so each part is looked up.
 */
static ru_pointer_info locate_parts(const ru_buffer_use *use, int block) {
  ru_staging_error ignored;
  ignored.code = MPI_SUCCESS;
  ru_layout *layout = ru_layout_acquire(ru_block_type(use, block), &ignored);
  ru_pointer_info found = on_host;
  for (size_t i = 0; layout && i < layout->strips.count && found.device < 0; i++)
    found = locate(ru_block_address(use, block, layout->extent) +
                   (uintptr_t)layout->strips.at[i].offset);
  ru_layout_release(layout);
  return found;
}

/* MPI skips the block of a neighbour that is MPI_PROC_NULL, so its displacement may lead anywhere.
 */
static bool may_lie_outside(const ru_mpi_call *call, const ru_buffer_use *use, int block) {
  if (!use->is_by_neighbour || !use->parameters->offsets)
    return false;
  int *neighbours = ru_list_neighbours(*call->comm, use->parameters == &call->receive);
  bool is_skipped = neighbours && neighbours[block] == MPI_PROC_NULL;
  free(neighbours);
  return is_skipped;
}

/* A buffer is usually one variable, so its first byte stands for all of it. */
void ru_locate_buffer(const ru_mpi_call *call, const ru_buffer_use *use, int64_t start,
                      ru_buffer_location *found) {
  const ru_buffer_parameters *given = use->parameters;
  *found = (ru_buffer_location){.memory = on_host};
  for (int block = 0; block < use->blocks && found->memory.device < 0; block++) {
    if (ru_block_count(use, block) <= 0 || ru_block_type(use, block) == MPI_DATATYPE_NULL)
      continue;
    MPI_Datatype type = ru_block_type(use, block);
    found->has_data = true;
    found->has_derived_type = given->types || !ru_is_predefined(type);
    MPI_Aint first_byte = 0;
    MPI_Aint span = 1;
    if (found->has_derived_type)
      PMPI_Type_get_true_extent(type, &first_byte, &span);
    if (span == 0)
      continue; /* the type has no data */
    if (ru_pointer_at(given->address) == MPI_BOTTOM || ru_is_address(span)) {
      found->memory = locate_parts(use, block);
      continue;
    }
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    if (given->offsets)
      PMPI_Type_get_extent(type, &lower_bound, &extent);
    found->first_byte = ru_block_address(use, block, extent) + (uintptr_t)(first_byte + start);
    found->memory = locate(found->first_byte);
    if (found->memory.device < 0 && !may_lie_outside(call, use, block))
      break;
  }
}

/* NULL if there is none. */
static void *array_of(const ru_buffer_parameters *given) {
  void *array = given->address ? ru_pointer_at(given->address) : NULL;
  return array == MPI_IN_PLACE ? NULL : array; // NOLINT(performance-no-int-to-ptr)
}

static bool is_plain(const ru_buffer_parameters *given) {
  return !given->address || (!given->offsets && (ru_pointer_at(given->address) == MPI_IN_PLACE ||
                                                 ru_known_predefined(*given->type)));
}

static void locate_array(const ru_buffer_parameters *given, ru_buffer_location *found) {
  void *array = given->count > 0 ? array_of(given) : NULL;
  found->memory = array ? ru_device_locate(array) : on_host;
  found->has_data = array != NULL;
  found->has_derived_type = false;
  found->first_byte = (uintptr_t)array;
}

bool ru_locate_plain_arrays(const ru_mpi_call *call, ru_buffer_location found[2]) {
  if (call->shares || call->packed.size || !is_plain(&call->send) || !is_plain(&call->receive))
    return false;
  locate_array(&call->send, &found[0]);
  locate_array(&call->receive, &found[1]);
  return true;
}

bool ru_misleads_mpi(const ru_buffer_use *use, const ru_buffer_location *buffer) {
  uintptr_t pointer = (uintptr_t)ru_pointer_at(use->parameters->address);
  return !buffer->first_byte || (buffer->has_derived_type && pointer != buffer->first_byte &&
                                 locate(pointer).device != buffer->memory.device);
}
