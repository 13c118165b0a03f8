/* Where a node sits in the network, from the names that machines give it. */
#pragma once

#include <stdint.h>

enum { RU_MAX_LEVELS = 8 };

typedef enum {
  RU_POSITION_UNKNOWN,
  RU_POSITION_MESH,
  RU_POSITION_CNAME,
  RU_POSITION_XNAME,
  RU_POSITION_SLURM
} ru_position_source;

typedef enum {
  RU_LEVEL_GROUP,
  RU_LEVEL_CABINET,
  RU_LEVEL_CHASSIS,
  RU_LEVEL_SLOT,
  RU_LEVEL_SWITCH,
  RU_LEVEL_BLOCK
} ru_level_kind;

/* Ranks send this as bytes. The outermost level is first. Two nodes have the same id at a level
 * only if they share that level and all above it. */
typedef struct {
  uint64_t ids[RU_MAX_LEVELS];
  uint8_t kinds[RU_MAX_LEVELS];
  uint8_t source, level_count;
} ru_position;

extern const char *const ru_position_source_names[];
extern const char *const ru_level_names[];

/* Each of these returns an unknown position for text that it cannot read, NULL included. */
ru_position ru_position_from_mesh(int x, int y, int z);
ru_position ru_position_from_cname(const char *cname); /* Cray XC: c0-1c0s1n0 */
ru_position ru_position_from_xname(const char *xname); /* Cray EX: x1016c2s3b0n1 */

/* SLURM_TOPOLOGY_ADDR and its _PATTERN. A launcher may have copied them from another node, so they
 * count only if they end in `host`; NULL says that Slurm itself started this process. */
ru_position ru_position_from_slurm(const char *address, const char *pattern, const char *host);

/* Counts how many of each level these positions span. Returns the number of levels, which is 0 if
 * any position is unknown or unlike the others. Sorts `positions`. */
int ru_positions_span(ru_position *positions, int count, int spans[RU_MAX_LEVELS]);
