/* The kinds of call with buffers, a row for each. types.h explains the columns. */
#pragma once

#include "check/paths.h"
#include "staging/types.h"
#include "staging/wrappers/life_cycle.h"

#define PATH(name) RU_PATH_BIT(name)
#define MESSAGES RU_P2P_PATHS
#define PACKED_MESSAGES (RU_P2P_PATHS | PATH(PACK)) /* MPI packs these into a buffer first */
/* A collective that has no trial of its own may be made of messages, whatever the others use. */
#define MOVES (RU_P2P_PATHS | PATH(BCAST) | PATH(ALLTOALL))
#define IMOVES (RU_P2P_PATHS | PATH(IBCAST) | PATH(IALLTOALL))
#define IREDUCES (PATH(IALLREDUCE) | PATH(IREDUCE))
#define IN_PLACE PATH(ALLREDUCE_IN_PLACE)
#define NONE RU_NEVER_TRIED

// clang-format off
static const ru_call_kind
/*                          family                 blocking             nonblocking                      in place */
  message_kind            = {RU_MESSAGE,            MESSAGES,            MESSAGES,                        .in_place = 0},
  buffered_send_kind      = {RU_MESSAGE,            PACKED_MESSAGES,     PACKED_MESSAGES,                 .in_place = 0},
  replace_kind            = {RU_MESSAGE,            PACKED_MESSAGES,     PACKED_MESSAGES,                 0, .replaces = true},
  broadcast_kind          = {RU_BROADCAST,          PATH(BCAST),         PATH(IBCAST),                    0, .is_collective = true},
  gather_kind             = {RU_GATHER,             MOVES,               IMOVES,                          0, .is_collective = true},
  scatter_kind            = {RU_SCATTER,            MOVES,               IMOVES,                          0, .is_collective = true},
  allgather_kind          = {RU_ALLGATHER,          MOVES,               IMOVES,                          0, .is_collective = true},
  alltoall_kind           = {RU_ALLTOALL,           PATH(ALLTOALL),      PATH(IALLTOALL),                 PATH(ALLTOALL_IN_PLACE), .is_collective = true},
  neighbor_allgather_kind = {RU_NEIGHBOR_ALLGATHER, MOVES,               IMOVES,                          0, .is_collective = true},
  neighbor_alltoall_kind  = {RU_NEIGHBOR_ALLTOALL,  MOVES,               IMOVES,                          0, .is_collective = true},
  reduce_kind             = {RU_REDUCE,             PATH(REDUCE),        PATH(IREDUCE),                   IN_PLACE, .is_collective = true, .reduces = true},
  allreduce_kind          = {RU_REDUCE_TO_ALL,      PATH(ALLREDUCE),     PATH(IALLREDUCE),                IN_PLACE, .is_collective = true, .reduces = true},
  scan_kind               = {RU_REDUCE_TO_ALL,      PATH(SCAN),          PATH(SCAN) | IREDUCES,           IN_PLACE, .is_collective = true, .reduces = true},
  exscan_kind             = {RU_EXSCAN,             PATH(SCAN),          PATH(SCAN) | IREDUCES,           IN_PLACE, .is_collective = true, .reduces = true},
  reduce_scatter_kind     = {RU_REDUCE_SCATTER,     PATH(REDUCE_SCATTER), PATH(REDUCE_SCATTER) | IREDUCES, IN_PLACE, .is_collective = true, .reduces = true},
  reduce_scatter_block_kind = {RU_REDUCE_SCATTER,   PATH(REDUCE_SCATTER_BLOCK), PATH(REDUCE_SCATTER_BLOCK) | IREDUCES, IN_PLACE, .is_collective = true, .reduces = true},
  reduce_local_kind       = {RU_REDUCE_LOCAL,       NONE,                NONE,                            0, .reduces = true},
  pack_kind               = {RU_PACK,               PATH(PACK),          NONE,                            .in_place = 0},
  unpack_kind             = {RU_UNPACK,             PATH(PACK),          NONE,                            .in_place = 0},
  pack_external_kind      = {RU_PACK,               NONE,                NONE,                            0, .is_external = true},
  unpack_external_kind    = {RU_UNPACK,             NONE,                NONE,                            0, .is_external = true},
  file_kind               = {RU_FILE,               NONE,                NONE,                            .in_place = 0},
  attach_kind             = {RU_ATTACH,             NONE,                NONE,                            .in_place = 0},
  one_sided_kind          = {RU_UNSTAGED,           RU_ONE_SIDED_PATHS,  RU_ONE_SIDED_PATHS,              .in_place = 0},
  atomic_kind             = {RU_UNSTAGED,           RU_ONE_SIDED_PATHS | NONE, RU_ONE_SIDED_PATHS | NONE, .in_place = 0};
#if RU_HAVE_MPI_4_CALLS
static const ru_call_kind
  partitioned_kind        = {RU_UNSTAGED,           MESSAGES | NONE,     MESSAGES | NONE,                 .in_place = 0};
#endif
// clang-format on
