#include "staging/datatypes/layout.h"

#include "staging/datatypes/flatten.h"
#include "staging/datatypes/type_cache.h"
#include "staging/handle_hash.h"
#include "staging/layer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* ---- Types without gaps ---- */

/* So many elements of a type that has no gaps. */
typedef struct part {
  int64_t count, element_bytes;
  MPI_Datatype type;
} part;

/* The parts end to end. A count above INT_MAX becomes two members, the first of whole units. */
static MPI_Datatype join_parts(const part *parts, int64_t count) {
  enum { UNIT = 1 << 30 };
  size_t room = (2 * (size_t)count) + 1;
  int *lengths = calloc(room, sizeof *lengths);
  MPI_Aint *offsets = calloc(room, sizeof *offsets);
  MPI_Datatype *types = calloc(2 * room, sizeof(MPI_Datatype));
  MPI_Datatype joined = MPI_DATATYPE_NULL;
  MPI_Datatype result = MPI_DATATYPE_NULL;
  if (lengths && offsets && types && room < INT_MAX) {
    MPI_Datatype *units = types + room;
    int unit_count = 0;
    int members = 0;
    for (const part *each = parts; each < parts + count; each++) {
      int64_t whole = each->count > INT_MAX ? each->count / UNIT : 0;
      if (whole > 0) {
        PMPI_Type_contiguous(UNIT, each->type, &units[unit_count]);
        types[members] = units[unit_count++];
        lengths[members] = (int)whole;
        offsets[members + 1] = offsets[members] + (whole * UNIT * each->element_bytes);
        members++;
      }
      types[members] = each->type;
      lengths[members] = (int)(each->count - (whole * UNIT));
      offsets[members + 1] = offsets[members] + (lengths[members] * each->element_bytes);
      members += lengths[members] > 0;
    }
    /* MPI would pad a struct's end to its members' alignment. */
    if (PMPI_Type_create_struct(members, lengths, offsets, types, &joined) == MPI_SUCCESS &&
        PMPI_Type_create_resized(joined, 0, offsets[members], &result) == MPI_SUCCESS)
      PMPI_Type_commit(&result);
    while (unit_count > 0)
      ru_type_free(&units[--unit_count]);
  }
  ru_type_free(&joined);
  free(lengths);
  free(offsets);
  free((void *)types);
  return result;
}

static bool has_no_gaps(const ru_layout *layout) {
  const ru_strips *strips = &layout->strips;
  return strips->bytes == 0 || (strips->count == 1 && strips->at[0].rows == 1 &&
                                strips->at[0].offset == 0 && layout->extent == strips->bytes);
}

/* A member needs no packed type if its elements can stand for it. */
static bool set_packed_type(ru_layout *layout, const part *parts, int64_t count, bool is_member) {
  if (count == 1 && ru_type_is_predefined(parts->type) &&
      ru_type_extent(parts->type) == parts->element_bytes) {
    layout->element = parts->type;
    layout->element_bytes = parts->element_bytes;
  }
  if (has_no_gaps(layout) || (is_member && layout->element != MPI_DATATYPE_NULL))
    return true;
  layout->packed_type = join_parts(parts, count);
  return layout->packed_type != MPI_DATATYPE_NULL;
}

/* ---- Describing a type ---- */

static bool add_bytes(ru_layout *layout, int64_t offset, int64_t bytes) {
  ru_strips byte = {&(ru_strip){.bytes = 1, .rows = 1}, 1, 1, 1};
  return ru_strips_add(&layout->strips, &byte, offset, bytes, 1);
}

/* A pair for MPI_MINLOC may have padding between its value and its index, or after both. */
static bool describe_predefined(MPI_Datatype type, const ru_type_contents *contents,
                                ru_layout *layout) {
  part parts[2] = {{1, 0, type}};
  int count = 1;
  if (type == MPI_SHORT_INT || contents->type_count == 2) {
    parts[0].type = contents->type_count ? contents->types[0] : MPI_SHORT;
    parts[count++] = (part){1, 0, contents->type_count ? contents->types[1] : MPI_INT};
  }
  for (int i = 0; i < count; i++) {
    MPI_Count bytes = 0;
    PMPI_Type_size_x(parts[i].type, &bytes);
    parts[i].element_bytes = bytes;
    if (!add_bytes(layout, i == 0 ? 0 : layout->true_extent - bytes, bytes))
      return false;
  }
  return set_packed_type(layout, parts, count, false);
}

/* Neighbours of one type become one part. Returns the number of parts. */
static int64_t list_parts(const ru_type_contents *contents, ru_layout *const *members,
                          int64_t all_bytes, part *parts) {
  const int64_t *struct_lengths =
      1 + (contents->large_counts.count ? contents->large_counts.at : contents->integers.at);
  int64_t count = 0;
  for (int64_t i = 0; i < contents->type_count; i++) {
    const ru_layout *member = members[i];
    int64_t bytes = contents->combiner == MPI_COMBINER_STRUCT
                        ? struct_lengths[i] * member->strips.bytes
                        : all_bytes;
    if (bytes == 0)
      continue;
    part own = member->element != MPI_DATATYPE_NULL
                   ? (part){0, member->element_bytes, member->element}
                   : (part){0, member->strips.bytes, ru_packed_type(member, contents->types[i])};
    if (count == 0 || parts[count - 1].type != own.type)
      parts[count++] = own;
    parts[count - 1].count += bytes / own.element_bytes;
  }
  return count;
}

static ru_layout *describe(MPI_Datatype type, bool is_member, ru_staging_error *error);

static bool are_alike(const ru_layout *first, const ru_layout *second) {
  return first->element != MPI_DATATYPE_NULL && first->element == second->element &&
         first->extent == second->extent && first->strips.count == second->strips.count &&
         memcmp(first->strips.at, second->strips.at, first->strips.count * sizeof(ru_strip)) == 0;
}

/* Open MPI gives each member as a new copy of its type, so caching a derived one would not pay.
 * Neighbours that are alike share a layout instead. */
static ru_layout *acquire_member(const MPI_Datatype *types, size_t index, ru_layout *previous,
                                 ru_staging_error *error) {
#ifdef OPEN_MPI
  const bool members_are_copies = true;
#else
  const bool members_are_copies = false;
#endif
  if (!previous || types[index] != types[index - 1]) {
    ru_layout *own = members_are_copies && !ru_type_is_predefined(types[index])
                         ? describe(types[index], true, error)
                         : ru_layout_acquire(types[index], error);
    if (!own || !previous || !are_alike(own, previous))
      return own;
    ru_layout_release(own);
  }
  previous->references++;
  return previous;
}

static bool describe_derived(ru_type_contents *contents, ru_layout *layout, bool is_member,
                             ru_staging_error *error) {
  size_t count = (size_t)contents->type_count;
  ru_layout **members = calloc(count + 1, sizeof(ru_layout *));
  part *parts = calloc(count + 1, sizeof *parts);
  bool described = members && parts;
  for (size_t i = 0; described && i < count; i++) {
    members[i] = acquire_member(contents->types, i, i > 0 ? members[i - 1] : NULL, error);
    described = members[i] != NULL;
  }
  described =
      described && ru_flatten(contents, members, &layout->strips, error) &&
      set_packed_type(layout, parts, list_parts(contents, members, layout->strips.bytes, parts),
                      is_member);
  for (size_t i = 0; members && i < count; i++)
    ru_layout_release(members[i]);
  free((void *)members);
  free(parts);
  return described;
}

static ru_layout *describe(MPI_Datatype type, bool is_member, ru_staging_error *error) {
  ru_layout *layout = malloc(sizeof *layout);
  if (!layout) {
    ru_staging_lacks_memory(error);
    return NULL;
  }
  *layout = (ru_layout){.type = type,
                        .packed_type = MPI_DATATYPE_NULL,
                        .element = MPI_DATATYPE_NULL,
                        .references = 1};
  MPI_Count bytes = 0;
  layout->extent = ru_type_extent(type);
  PMPI_Type_get_true_extent(type, &layout->true_lower_bound, &layout->true_extent);
  PMPI_Type_size_x(type, &bytes);
  ru_type_contents contents = {0};
  bool described = bytes == 0 || (ru_type_contents_read(type, &contents) &&
                                  (ru_type_is_predefined(type)
                                       ? describe_predefined(type, &contents, layout)
                                       : describe_derived(&contents, layout, is_member, error)));
  ru_type_contents_free(&contents);
  if (described && layout->strips.bytes == bytes)
    return layout;
  if (described)
    ru_staging_fail(error, MPI_ERR_TYPE, "its datatype's parts do not add up to its size",
                    "MPI_Type_get_contents");
  ru_staging_lacks_memory(error);
  ru_layout_release(layout);
  return NULL;
}

/* ---- Keeping the description with the type ---- */

static int forget(MPI_Datatype type, int own_key, void *layout, void *unused) {
  (void)type, (void)own_key, (void)unused;
  ru_layout_release(layout);
  return MPI_SUCCESS;
}

/* The handle of a predefined type is never freed, so its layout is kept in this table. On a hash
 * collision the type is not cached. */
enum { PREDEFINED_BITS = 10 };
static ru_layout *_Atomic predefined[1 << PREDEFINED_BITS];

ru_layout *ru_layout_acquire(MPI_Datatype type, ru_staging_error *error) {
  ru_layout *_Atomic *place = &predefined[ru_hash_of_handle((uintptr_t)type, PREDEFINED_BITS)];
  ru_layout *layout = *place;
  if (!layout || layout->type != type)
    layout = ru_type_cache_get(RU_CACHED_LAYOUT, type);
  if (layout) {
    layout->references++;
    return layout;
  }
  if (!(layout = describe(type, false, error)))
    return NULL;
  ru_layout *none = NULL;
  layout->references++;
  /* The packed type of a predefined one could never be freed. */
  bool is_cached = ru_type_is_predefined(type)
                       ? layout->packed_type == MPI_DATATYPE_NULL &&
                             atomic_compare_exchange_strong(place, &none, layout)
                       : ru_type_cache_set(RU_CACHED_LAYOUT, type, layout, forget);
  layout->references -= !is_cached;
  return layout;
}

void ru_layout_release(ru_layout *layout) {
  if (!layout || --layout->references > 0)
    return;
  ru_type_free(&layout->packed_type);
  free(layout->strips.at);
  free(layout);
}
