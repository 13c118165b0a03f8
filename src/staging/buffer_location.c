#include "staging/buffer_location.h"

#include "staging/type_contents.h"
#include "staging/type_parts.h"

#include <stdlib.h>

static void add_part(ru_buffer_location *buffer, uintptr_t address) {
  if (ru_allocation_holds(&buffer->memory, address))
    return;
  ru_pointer_info found = ru_device_locate((void *)address); // NOLINT(performance-no-int-to-ptr)
  if (found.kind == RU_HOST_MEMORY)
    buffer->has_host_part = true;
  else if (ru_is_on_device(buffer))
    buffer->is_scattered = true;
  else
    buffer->memory = found;
}

/* A type that is made from addresses can join host variables and device arrays. */
static void add_block(ru_buffer_location *buffer, const ru_buffer_use *use, int block) {
  MPI_Datatype type = ru_block_type(use, block);
  bool is_derived = !ru_type_is_predefined(type);
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  if (is_derived || use->parameters->offsets)
    PMPI_Type_get_extent(type, &lower_bound, &extent);
  uintptr_t address = ru_block_address(use, block, extent);
  buffer->has_data = true;
  buffer->has_derived_type |= is_derived || use->parameters->types;
  if (!is_derived) {
    add_part(buffer, address);
    return;
  }
  ru_type_parts *parts = ru_type_parts_acquire(type);
  for (size_t i = 0; parts && i < parts->count; i++) {
    add_part(buffer, address + (uintptr_t)parts->offsets[i]);
    if (ru_block_count(use, block) == 2) /* the extent may be the distance between two variables */
      add_part(buffer, address + (uintptr_t)(parts->offsets[i] + extent));
  }
  ru_type_parts_release(parts);
}

/* Blocks of one type are one variable, so the first stands for all. The displacement for a
 * neighbour that is MPI_PROC_NULL may lead anywhere. */
ru_buffer_location ru_locate_buffer(const ru_buffer_call *call, const ru_buffer_use *use) {
  const ru_buffer_parameters *given = use->parameters;
  ru_buffer_location buffer = {0};
  int *neighbours = use->is_by_neighbour && given->offsets ? ru_list_neighbours(call, use) : NULL;
  for (int block = 0; block < use->blocks && (given->types || !buffer.has_data); block++)
    if (ru_block_count(use, block) > 0 && ru_block_type(use, block) != MPI_DATATYPE_NULL &&
        !(neighbours && neighbours[block] == MPI_PROC_NULL))
      add_block(&buffer, use, block);
  free(neighbours);
  if (ru_is_on_device(&buffer))
    buffer.is_scattered |=
        buffer.has_host_part ||
        !ru_allocation_holds(&buffer.memory, (uintptr_t)ru_pointer_at(given->address));
  return buffer;
}
