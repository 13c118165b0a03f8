#include "staging/staged_buffer.h"

#include "staging/layer.h"

#include <stdlib.h>
#include <sys/param.h>

enum { ALIGNMENT = 64 };

/* ---- Laying out the host memory ---- */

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

/* Such a buffer has one block. There is room past its last element, whose padding MPI may write. */
static int64_t place_with_gaps(ru_staged_block *block) {
  const ru_layout *layout = block->layout;
  if (!layout)
    return 0;
  int64_t reach = (block->count - 1) * layout->extent;
  int64_t lowest = (layout->true_lower_bound + MIN(reach, 0)) & -(int64_t)ALIGNMENT;
  block->host_offset = -lowest;
  return layout->true_lower_bound + layout->true_extent + MAX(reach, 0) - lowest + ALIGNMENT;
}

static int64_t place_packed(ru_staged_buffer *buffer) {
  int64_t bytes = 0;
  for (int i = 0; i < buffer->block_count; i++) {
    ru_staged_block *block = &buffer->blocks[i];
    block->host_offset = bytes;
    bytes += block->layout ? block->count * block->layout->strips.bytes : 0;
  }
  return bytes;
}

/* The displacements of MPI_Alltoallw are bytes in an int. A block that lies too far for that gets a
 * type that holds its displacement. */
static bool displace_by_type(ru_staged_block *block, MPI_Datatype *type) {
  MPI_Aint offset = block->host_offset;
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
                      block->host_offset / (given->types ? 1 : element_bytes)))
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

static bool describe_blocks(ru_staged_buffer *buffer, const ru_buffer_call *call,
                            const ru_buffer_use *use, ru_staging_error *error) {
  int count = MAX(use->blocks, 1); /* a buffer on a device has at least one anyway */
  buffer->blocks = malloc((size_t)count * sizeof *buffer->blocks);
  int *neighbours = use->is_by_neighbour ? ru_list_neighbours(call, use) : NULL;
  bool described = buffer->blocks && (neighbours || !use->is_by_neighbour);
  for (int i = 0; described && i < count; i++) {
    described = describe_block(&buffer->blocks[i], use, i, error);
    buffer->block_count = i + 1;
    if (neighbours && neighbours[i] == MPI_PROC_NULL)
      buffer->blocks[i].access = 0;
  }
  free(neighbours);
  if (!described)
    ru_staging_lacks_memory(error);
  return described;
}

static bool take_host_memory(ru_staged_buffer *buffer, bool is_copied, ru_copies *copies) {
  size_t bytes = (size_t)buffer->bytes;
  buffer->host = is_copied ? ru_copies_take_memory(copies, &buffer->location.memory, bytes)
                           : ru_pool_take_new(bytes, NULL);
  return buffer->host || ru_staging_lacks_memory(&copies->error);
}

bool ru_mirror_buffer(ru_staged_buffer *buffer, const ru_buffer_call *call,
                      const ru_buffer_use *use, const ru_buffer_location *location,
                      ru_copies *copies) {
  buffer->location = *location;
  buffer->length = use->length;
  buffer->may_be_short = use->length == RU_LENGTH_FROM_CHANGES && !call->kind->replaces;
  buffer->keeps_gaps = use->keeps_type;
  if (!describe_blocks(buffer, call, use, &copies->error))
    return false;
  buffer->bytes = buffer->keeps_gaps ? place_with_gaps(buffer->blocks) : place_packed(buffer);
  return take_host_memory(buffer, call->kind->family != RU_ATTACH, copies);
}

bool ru_stage_buffer(ru_staged_buffer *buffer, const ru_buffer_call *call, const ru_buffer_use *use,
                     const ru_buffer_location *location, ru_copies *copies) {
  const ru_buffer_parameters *given = use->parameters;
  if (!ru_mirror_buffer(buffer, call, use, location, copies))
    return false;
  uintptr_t address = (uintptr_t)buffer->host->bytes + (uintptr_t)buffer->blocks[0].host_offset;
  ru_set_pointer(given->address, (void *)address); // NOLINT(performance-no-int-to-ptr)
  return buffer->keeps_gaps ||
         (replace_types(buffer, use, &copies->error) &&
          (!given->offsets || replace_offsets(buffer, given, &copies->error)));
}

void ru_staged_buffer_free(ru_staged_buffer *buffer) {
  for (int i = 0; i < buffer->block_count; i++) {
    ru_layout_release(buffer->blocks[i].layout);
    if (buffer->blocks[i].has_own_type)
      PMPI_Type_free(&buffer->types[i]);
  }
  free(buffer->blocks);
  ru_pool_return(buffer->host);
  free(buffer->before);
  free(buffer->offsets);
  free((void *)buffer->types);
}

/* ---- Copying ---- */

/* Blocks of one type that follow each other, as most collectives' do, take one copy. */
static bool continues(const ru_staged_block *first, MPI_Count count, const ru_staged_block *next) {
  return next->layout == first->layout && next->access == first->access &&
         next->address == first->address + (uintptr_t)(count * first->layout->extent);
}

/* Whatever MPI has written beyond a block's last change is on the device already. */
static int64_t end_of_changes(const ru_staged_buffer *buffer, int block) {
  enum { STEP = 4096 };
  const char *now = buffer->host->bytes;
  int64_t start = block > 0 ? buffer->blocks[block].host_offset : 0;
  int64_t end =
      block + 1 < buffer->block_count ? buffer->blocks[block + 1].host_offset : buffer->bytes;
  while (end - STEP >= start && memcmp(now + end - STEP, buffer->before + end - STEP, STEP) == 0)
    end -= STEP;
  while (end > start && now[end - 1] == buffer->before[end - 1])
    end--;
  return end;
}

static bool copy_blocks(const ru_staged_buffer *buffer, bool to_buffer, int64_t end,
                        ru_copies *copies) {
  /* A program may allow more than its buffer holds, if it knows that less will come. */
  bool may_run_past = !to_buffer && buffer->may_be_short;
  int64_t earlier_rows = copies->cost.rows;
  for (int i = 0; i < buffer->block_count;) {
    const ru_staged_block *block = &buffer->blocks[i++];
    if (!block->layout || !(block->access & (to_buffer ? RU_IS_WRITTEN : RU_IS_READ)))
      continue;
    MPI_Count count = to_buffer ? block->written_count : block->count;
    if (to_buffer && buffer->before)
      end = end_of_changes(buffer, i - 1);
    else
      while (i < buffer->block_count && continues(block, count, &buffer->blocks[i]))
        count += buffer->blocks[i++].count;
    if (!ru_copy_block(&(ru_block_copy){copies, &buffer->location, block->layout, count,
                                        block->address, buffer->host->bytes + block->host_offset,
                                        end == INT64_MAX ? end : end - block->host_offset,
                                        to_buffer, buffer->keeps_gaps, may_run_past}))
      return false;
    copies->cost.bytes += MIN(count * block->layout->strips.bytes, end - block->host_offset);
  }
  copies->cost.buffers += copies->cost.rows > earlier_rows;
  return true;
}

bool ru_copy_to_host(const ru_staged_buffer *buffer, ru_copies *copies) {
  return copy_blocks(buffer, false, INT64_MAX, copies);
}

bool ru_copy_to_buffer(const ru_staged_buffer *buffer, int64_t end, ru_copies *copies) {
  return copy_blocks(buffer, true, end, copies);
}
