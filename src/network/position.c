#include "network/position.h"

#include "base/system.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const ru_position unknown = {.source = RU_POSITION_UNKNOWN};

const char *const ru_position_source_names[] = {[RU_POSITION_UNKNOWN] = "unknown",
                                                [RU_POSITION_MESH] = "cray-pmi",
                                                [RU_POSITION_CNAME] = "cname",
                                                [RU_POSITION_XNAME] = "xname",
                                                [RU_POSITION_SLURM] = "slurm"};

const char *const ru_level_names[] = {
    [RU_LEVEL_GROUP] = "group", [RU_LEVEL_CABINET] = "cabinet", [RU_LEVEL_CHASSIS] = "chassis",
    [RU_LEVEL_SLOT] = "slot",   [RU_LEVEL_SWITCH] = "switch",   [RU_LEVEL_BLOCK] = "block"};

static void add_level(ru_position *position, ru_level_kind kind, const void *name, size_t size) {
  int level = position->level_count++;
  position->kinds[level] = (uint8_t)kind;
  position->ids[level] =
      ru_hash_bytes(level ? position->ids[level - 1] : RU_HASH_START, name, size);
}

static ru_position cray_position(ru_position_source source, ru_level_kind outer_kind, int64_t outer,
                                 int64_t chassis, int64_t slot) {
  ru_position position = {.source = (uint8_t)source};
  add_level(&position, outer_kind, &outer, sizeof outer);
  add_level(&position, RU_LEVEL_CHASSIS, &chassis, sizeof chassis);
  add_level(&position, RU_LEVEL_SLOT, &slot, sizeof slot);
  return position;
}

ru_position ru_position_from_mesh(int x, int y, int z) {
  if (x < 0 || y < 0 || z < 0)
    return unknown;
  return cray_position(RU_POSITION_MESH, RU_LEVEL_GROUP, x, y, z);
}

/* Reads one number after each of the characters in `marks`. A domain name may follow. */
static bool read_fields(const char *text, const char *marks, int64_t *fields) {
  enum { LARGEST_FIELD = 999999 };
  if (!text)
    return false;
  text = ru_trim(text).start;
  for (; *marks; marks++, fields++) {
    if (tolower((unsigned char)text[0]) != *marks || !isdigit((unsigned char)text[1]))
      return false;
    char *end = NULL;
    *fields = strtol(text + 1, &end, 10);
    if (*fields > LARGEST_FIELD)
      return false;
    text = end;
  }
  return *text == '.' || ru_trim(text).length == 0;
}

ru_position ru_position_from_cname(const char *cname) {
  enum { COLUMN, ROW, CHASSIS, SLOT, NODE, FIELD_COUNT, CHASSIS_PER_CABINET = 3 };
  int64_t field[FIELD_COUNT];
  if (!read_fields(cname, "c-csn", field) || field[CHASSIS] >= CHASSIS_PER_CABINET)
    return unknown;
  /* An Aries group is two neighbouring cabinets of one row. */
  return cray_position(RU_POSITION_CNAME, RU_LEVEL_GROUP, (field[ROW] << 32) + (field[COLUMN] / 2),
                       (CHASSIS_PER_CABINET * (field[COLUMN] % 2)) + field[CHASSIS], field[SLOT]);
}

ru_position ru_position_from_xname(const char *xname) {
  enum { CABINET, CHASSIS, SLOT, BOARD, NODE, FIELD_COUNT };
  int64_t field[FIELD_COUNT];
  if (!read_fields(xname, "xcsbn", field))
    return unknown;
  return cray_position(RU_POSITION_XNAME, RU_LEVEL_CABINET, field[CABINET], field[CHASSIS],
                       field[SLOT]);
}

static bool same_short_name(const char *a, const char *b) {
  size_t length = strcspn(a, ". \t\r\n");
  return length > 0 && ru_spans_match((ru_span){a, length}, (ru_span){b, strcspn(b, ". \t\r\n")});
}

ru_position ru_position_from_slurm(const char *address, const char *pattern, const char *host) {
  if (!address || !pattern)
    return unknown;
  ru_position position = {.source = RU_POSITION_SLURM};
  for (; !same_short_name(pattern, "node"); pattern = strchr(pattern, '.') + 1) {
    bool is_switch = same_short_name(pattern, "switch");
    const char *end = strchr(address, '.');
    if (!(is_switch || same_short_name(pattern, "block")) || !end || !strchr(pattern, '.') ||
        position.level_count == RU_MAX_LEVELS)
      return unknown;
    /* The dot counts too, so that "ab.c." differs from "a.bc.". */
    add_level(&position, is_switch ? RU_LEVEL_SWITCH : RU_LEVEL_BLOCK, address,
              (size_t)(end + 1 - address));
    address = end + 1;
  }
  bool of_this_node = same_short_name(address, host ? host : address);
  return position.level_count > 0 && of_this_node ? position : unknown;
}

/* Ids can be compared only between positions with the same source and levels. */
static bool comparable(const ru_position *a, const ru_position *b) {
  return a->source == b->source && a->level_count == b->level_count &&
         memcmp(a->kinds, b->kinds, a->level_count) == 0;
}

static int by_ids(const void *a, const void *b) {
  const ru_position *first = a;
  const ru_position *second = b;
  return memcmp(first->ids, second->ids, sizeof first->ids);
}

int ru_positions_span(ru_position *positions, int count, int spans[RU_MAX_LEVELS]) {
  for (int p = 1; p < count; p++)
    if (!comparable(&positions[0], &positions[p]))
      return 0;
  if (count < 1)
    return 0;
  qsort(positions, (size_t)count, sizeof *positions, by_ids);
  for (int level = 0; level < positions[0].level_count; level++) {
    spans[level] = 1;
    for (int p = 1; p < count; p++)
      spans[level] += positions[p].ids[level] != positions[p - 1].ids[level];
  }
  return positions[0].level_count;
}
