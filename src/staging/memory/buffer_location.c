#include "staging/memory/buffer_location.h"

#include "staging/datatypes/type_contents.h"
#include "staging/datatypes/type_parts.h"

#include <stdlib.h>

static void add_part(ru_buffer_location *buffer, uintptr_t address) {
  enum { PAGE_BITS = 12 };
  if (ru_allocation_holds(&buffer->memory, address) ||
      (buffer->host_part && buffer->host_part >> PAGE_BITS == address >> PAGE_BITS))
    return;
  ru_pointer_info found = ru_device_locate((void *)address); // NOLINT(performance-no-int-to-ptr)
  if (found.kind == RU_HOST_MEMORY)
    buffer->host_part = address;
  else if (ru_is_on_device(buffer))
    buffer->is_scattered = true;
  else
    buffer->memory = found;
}

/* A type that is made from addresses can join host variables and device arrays. */
static void add_block(ru_buffer_location *buffer, const ru_buffer_use *use, int block) {
  MPI_Datatype type = ru_block_type(use, block);
  bool is_derived = !ru_type_is_predefined(type);
  int64_t extent = ru_type_extent(type);
  uintptr_t address = ru_block_address(use, block, extent);
  buffer->has_data = true;
  buffer->has_derived_type |= is_derived || use->parameters->types;
  if (!is_derived) {
    add_part(buffer, address);
    return;
  }
  ru_type_parts *parts = ru_type_parts_acquire(type);
  for (int64_t each = 0; parts && each < ru_variables_in_row(ru_block_count(use, block), extent);
       each++)
    for (size_t i = 0; i < parts->count; i++)
      add_part(buffer, address + (uintptr_t)(parts->offsets[i] + (each * extent)));
  ru_type_parts_release(parts);
}

/* Blocks with displacements may each be a variable of their own. The displacement for a neighbour
 * that is MPI_PROC_NULL may lead anywhere. */
void ru_locate_buffer(const ru_buffer_call *call, const ru_buffer_use *use,
                      ru_buffer_location *buffer) {
  const ru_buffer_parameters *given = use->parameters;
  *buffer = (ru_buffer_location){0};
  int *neighbours = use->is_by_neighbour && given->offsets ? ru_list_neighbours(call, use) : NULL;
  int64_t blocks = use->blocks;
  if (blocks > 2 && !given->offsets && *given->type != MPI_DATATYPE_NULL)
    blocks = ru_type_is_predefined(*given->type)
                 ? 1
                 : ru_variables_in_row(blocks, use->count * ru_type_extent(*given->type));
  for (int block = 0; block < blocks; block++)
    if (ru_block_count(use, block) > 0 && ru_block_type(use, block) != MPI_DATATYPE_NULL &&
        !(neighbours && neighbours[block] == MPI_PROC_NULL))
      add_block(buffer, use, block);
  free(neighbours);
  if (ru_is_on_device(buffer))
    buffer->is_scattered |=
        buffer->host_part ||
        !ru_allocation_holds(&buffer->memory, (uintptr_t)ru_pointer_at(given->address));
}

inline bool ru_locate_array(const ru_buffer_parameters *given, ru_buffer_location *buffer) {
  *buffer = (ru_buffer_location){0};
  if (!given->address || ru_is_in_place(given))
    return true;
  if (given->offsets || given->count <= 0 || !ru_type_is_known_as_predefined(*given->type))
    return false;
  buffer->memory = ru_device_locate(ru_pointer_at(given->address));
  buffer->has_data = true;
  return true;
}

bool ru_is_still_allocated(const ru_buffer_location *buffer) {
  const ru_pointer_info *then = &buffer->memory;
  ru_pointer_info now = ru_device_locate((void *)then->start); // NOLINT(performance-no-int-to-ptr)
  return now.kind == then->kind && now.bytes == then->bytes;
}
