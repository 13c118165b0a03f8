#include "staging/staged_buffer.h"

#include <stdlib.h>
#include <sys/param.h>

enum { ALIGNMENT = 64 };

/* ---- Laying out the pinned memory ---- */

static bool describe_block(ru_staged_block *block, const ru_buffer_use *use, int index,
                           ru_staging_error *error) {
  MPI_Count count = ru_block_count(use, index);
  *block = (ru_staged_block){.count = count,
                             .written_count = use->written_count < 0 ? count : use->written_count,
                             .access = index == use->own_block ? use->own_access : use->access};
  if (count <= 0 || ru_block_type(use, index) == MPI_DATATYPE_NULL)
    return true;
  block->layout = ru_layout_acquire(ru_block_type(use, index), error);
  if (block->layout)
    block->address = ru_block_address(use, index, block->layout->extent);
  return block->layout != NULL;
}

/* A reduction has one block. There is room past its last element, whose padding MPI may write. */
static int64_t place_with_gaps(ru_staged_block *block) {
  const ru_layout *layout = block->layout;
  if (!layout)
    return 0;
  int64_t reach = (block->count - 1) * layout->extent;
  int64_t lowest = (layout->true_lower_bound + MIN(reach, 0)) & -(int64_t)ALIGNMENT;
  block->pinned_offset = -lowest;
  return layout->true_lower_bound + layout->true_extent + MAX(reach, 0) - lowest + ALIGNMENT;
}

static int64_t place_packed(ru_staged_buffer *buffer) {
  int64_t bytes = 0;
  for (int i = 0; i < buffer->block_count; i++) {
    ru_staged_block *block = &buffer->blocks[i];
    block->pinned_offset = bytes;
    bytes += block->layout ? block->count * block->layout->strips.bytes : 0;
  }
  return bytes;
}

/* The displacements of MPI_Alltoallw are bytes in an int. A block that lies too far for that gets a
 * type that holds its displacement. */
static bool displace_by_type(ru_staged_block *block, MPI_Datatype *type) {
  MPI_Aint offset = block->pinned_offset;
  MPI_Datatype moved = MPI_DATATYPE_NULL;
  if (PMPI_Type_create_hindexed_block(1, 1, &offset, *type, &moved) != MPI_SUCCESS)
    return false;
  block->has_own_type =
      PMPI_Type_create_resized(moved, offset, block->layout->strips.bytes, type) == MPI_SUCCESS;
  PMPI_Type_free(&moved);
  return block->has_own_type && PMPI_Type_commit(type) == MPI_SUCCESS;
}

static bool replace_offsets(ru_staged_buffer *buffer, const ru_buffer_parameters *given,
                            ru_staging_error *error) {
  buffer->offsets = calloc((size_t)buffer->block_count, given->offset_width);
  if (!buffer->offsets)
    return ru_staging_lacks_memory(error);
  for (int i = 0; i < buffer->block_count; i++) {
    ru_staged_block *block = &buffer->blocks[i];
    int64_t element_bytes = block->layout ? block->layout->strips.bytes : 0;
    if (element_bytes == 0 ||
        ru_set_number(buffer->offsets, given->offset_width, i,
                      block->pinned_offset / (given->types ? 1 : element_bytes)))
      continue;
    if (!given->types || !displace_by_type(block, &buffer->types[i]))
      return ru_staging_fail(error, MPI_ERR_COUNT, "its blocks end to end are too long",
                             "a displacement does not fit an int");
    ru_set_number(buffer->offsets, given->offset_width, i, 0);
  }
  ru_set_pointer(given->offsets, buffer->offsets);
  return true;
}

static bool replace_types(ru_staged_buffer *buffer, const ru_buffer_use *use,
                          ru_staging_error *error) {
  const ru_buffer_parameters *given = use->parameters;
  if (given->types) {
    buffer->types = calloc((size_t)buffer->block_count, sizeof(MPI_Datatype));
    if (!buffer->types)
      return ru_staging_lacks_memory(error);
  }
  for (int i = 0; i < buffer->block_count; i++) {
    const ru_layout *layout = buffer->blocks[i].layout;
    MPI_Datatype type = ru_block_type(use, i);
    *(given->types ? &buffer->types[i] : given->type) =
        layout ? ru_packed_type(layout, type) : type;
  }
  if (given->types)
    *given->types = buffer->types;
  return true;
}

bool ru_stage_buffer(ru_staged_buffer *buffer, const ru_buffer_use *use, const int *neighbours,
                     int64_t start, ru_copies *copies) {
  ru_staging_error *error = &copies->error;
  const ru_buffer_parameters *given = use->parameters;
  buffer->blocks =
      use->blocks == 1 ? &buffer->only_block : calloc((size_t)use->blocks, sizeof *buffer->blocks);
  if (!buffer->blocks)
    return ru_staging_lacks_memory(error);
  for (int i = 0; i < use->blocks; i++) {
    ru_staged_block *block = &buffer->blocks[buffer->block_count++];
    if (!describe_block(block, use, i, error))
      return false;
    block->address += (uintptr_t)start;
    if (neighbours && neighbours[i] == MPI_PROC_NULL)
      block->access = 0;
  }
  int64_t bytes = buffer->keeps_gaps ? place_with_gaps(buffer->blocks) : place_packed(buffer);
  buffer->pinned =
      ru_copies_take_pinned(copies, buffer->device, bytes, use->access & RU_IS_WRITTEN);
  if (!buffer->pinned.bytes)
    return false;
  uintptr_t address = (uintptr_t)buffer->pinned.bytes + (uintptr_t)buffer->blocks[0].pinned_offset;
  ru_set_pointer(given->address, (void *)address); // NOLINT(performance-no-int-to-ptr)
  return buffer->keeps_gaps || (replace_types(buffer, use, error) &&
                                (!given->offsets || replace_offsets(buffer, given, error)));
}

RU_NOT_INLINED void ru_staged_buffer_free(ru_staged_buffer *buffer) {
  if (buffer->block_count == 0)
    return;
  for (int i = 0; i < buffer->block_count; i++) {
    ru_layout_release(buffer->blocks[i].layout);
    if (buffer->blocks[i].has_own_type)
      PMPI_Type_free(&buffer->types[i]);
  }
  if (buffer->blocks != &buffer->only_block)
    free(buffer->blocks);
  ru_pinned_return(buffer->pinned);
  free(buffer->offsets);
  free((void *)buffer->types);
}

/* ---- Copying ---- */

typedef struct block_copy {
  ru_copies *copies;
  uintptr_t address;
  char *pinned;
  int64_t packed_end;
  bool to_buffer;
} block_copy;

static bool copy_strip(void *context, ru_strip strip) {
  const block_copy *copy = context;
  return ru_copies_add(copy->copies, copy->address, copy->pinned, strip, copy->to_buffer);
}

static bool copy_received_part(void *context, ru_strip strip) {
  return ru_strip_clip(strip, ((const block_copy *)context)->packed_end, copy_strip, context);
}

static bool copy_with_gaps(const ru_staged_buffer *buffer, const ru_staged_block *block,
                           MPI_Count count, int64_t most_bytes, bool to_buffer, ru_copies *copies) {
  const ru_layout *layout = block->layout;
  bool is_short = most_bytes < count * layout->strips.bytes;
  block_copy copy = {copies, block->address, buffer->pinned.bytes,
                     is_short ? block->pinned_offset + most_bytes : 0, to_buffer};
  for (size_t i = 0; i < layout->strips.count; i++) {
    ru_strip strip = layout->strips.at[i];
    if (buffer->keeps_gaps) {
      strip.packed = strip.offset;
      strip.packed_stride = strip.stride;
    }
    strip.packed += block->pinned_offset;
    if (!ru_strip_repeat(strip, count, layout->extent,
                         buffer->keeps_gaps ? layout->extent : layout->strips.bytes,
                         is_short ? copy_received_part : copy_strip, &copy))
      return false;
  }
  return true;
}

/* Blocks of one type that follow each other, as most collectives' do, take one copy. */
static bool continues(const ru_staged_block *first, MPI_Count count, const ru_staged_block *next) {
  return next->layout == first->layout && next->access == first->access &&
         next->address == first->address + (uintptr_t)(count * first->layout->extent);
}

RU_NOT_INLINED static bool copy_blocks(const ru_staged_buffer *buffer, bool to_buffer,
                                       int64_t most_bytes, ru_copies *copies) {
  for (int i = 0; i < buffer->block_count;) {
    const ru_staged_block *block = &buffer->blocks[i++];
    if (!block->layout || !(block->access & (to_buffer ? RU_IS_WRITTEN : RU_IS_READ)))
      continue;
    MPI_Count count = to_buffer ? block->written_count : block->count;
    while (i < buffer->block_count && continues(block, count, &buffer->blocks[i]))
      count += buffer->blocks[i++].count;
    if (!ru_copies_use_device(copies, buffer->device))
      return false;
    bool has_gaps = block->layout->packed_type != MPI_DATATYPE_NULL;
    if (has_gaps ? !copy_with_gaps(buffer, block, count, most_bytes, to_buffer, copies)
                 : !ru_copies_add_bytes(
                       copies, block->address, buffer->pinned.bytes + block->pinned_offset,
                       MIN(count * block->layout->strips.bytes, most_bytes), to_buffer))
      return false;
  }
  return true;
}

bool ru_copy_to_pinned(const ru_staged_buffer *buffer, ru_copies *copies) {
  return buffer->block_count == 0 || copy_blocks(buffer, false, INT64_MAX, copies);
}

bool ru_copy_from_pinned(const ru_staged_buffer *buffer, int64_t most_bytes, ru_copies *copies) {
  return copy_blocks(buffer, true, most_bytes, copies);
}
