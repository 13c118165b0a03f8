/* Every finding that runup can raise. Each also has a line in docs/findings.md. */
#pragma once

/* The part of start-up that a finding is about. An error of an earlier phase is the likelier root
 * cause, so it gives the call its status. Within a phase, the first in the list does. */
typedef enum ru_phase {
  RU_PHASE_SETTINGS,
  RU_PHASE_GPU,
  RU_PHASE_MPI,
  RU_PHASE_PLACEMENT,
  RU_PHASE_RUNTIME, /* Kokkos, OpenACC and OpenMP */
  RU_PHASE_CHECK,   /* each check replaces these */
  RU_PHASE_ALONE    /* never agreed on: a rank prints these by itself */
} ru_phase;

/* The name in the code, the public id, the phase, and the status if it is raised as an error. */
#define RU_FINDINGS(ROW)                                                                           \
  ROW(BAD_SETTING, "bad-setting", SETTINGS, SETTING)                                               \
  ROW(UNKNOWN_SETTING, "unknown-setting", SETTINGS, SETTING)                                       \
  ROW(SETTINGS_DIFFER, "settings-differ", SETTINGS, SETTING)                                       \
  ROW(LAUNCHER_GARBLED, "launcher-garbled", SETTINGS, SETTING)                                     \
  ROW(ALREADY_ENDED, "already-ended", SETTINGS, STATE)                                             \
  ROW(NO_DEVICE, "no-device", GPU, DEVICE)                                                         \
  ROW(BAD_DEVICE_MAP, "bad-device-map", GPU, PLACEMENT)                                            \
  ROW(MAP_IGNORED, "map-ignored", GPU, PLACEMENT)                                                  \
  ROW(DEVICE_UNAVAILABLE, "device-unavailable", GPU, DEVICE)                                       \
  ROW(WRONG_ARCHITECTURE, "wrong-architecture", GPU, DEVICE)                                       \
  ROW(DEVICE_BUSY, "device-busy", GPU, DEVICE)                                                     \
  ROW(HOST_RANKS, "host-ranks", GPU, DEVICE)                                                       \
  ROW(OTHER_MPI, "other-mpi", MPI, MPI)                                                            \
  ROW(GTL_MISSING, "gtl-missing", MPI, MPI)                                                        \
  ROW(MPI_FAILED, "mpi-failed", MPI, MPI)                                                          \
  ROW(OUT_OF_MEMORY, "out-of-memory", MPI, MEMORY)                                                 \
  ROW(THREAD_LEVEL, "thread-level", MPI, MPI)                                                      \
  ROW(SEPARATE_WORLDS, "separate-worlds", MPI, MPI)                                                \
  ROW(NODES_DIFFER, "nodes-differ", PLACEMENT, PLACEMENT)                                          \
  ROW(NODE_SPLIT, "node-split", PLACEMENT, PLACEMENT)                                              \
  ROW(LAUNCHER_MISMATCH, "launcher-mismatch", PLACEMENT, PLACEMENT)                                \
  ROW(BOUND_LATE, "bound-late", PLACEMENT, PLACEMENT)                                              \
  ROW(DEVICE_SHARED, "device-shared", PLACEMENT, PLACEMENT)                                        \
  ROW(TOO_FEW_DEVICES, "too-few-devices", PLACEMENT, PLACEMENT)                                    \
  ROW(SHARING_UNKNOWN, "sharing-unknown", PLACEMENT, PLACEMENT)                                    \
  ROW(MEETING_FAILED, "meeting-failed", PLACEMENT, PLACEMENT)                                      \
  ROW(DEVICE_PASSED_OVER, "device-passed-over", PLACEMENT, PLACEMENT)                              \
  ROW(DEVICES_DIFFER, "devices-differ", PLACEMENT, PLACEMENT)                                      \
  ROW(DEVICE_IDLE, "device-idle", PLACEMENT, PLACEMENT)                                            \
  ROW(STRAY_CONTEXT, "stray-context", PLACEMENT, PLACEMENT)                                        \
  ROW(XNACK_OFF, "xnack-off", PLACEMENT, PLACEMENT)                                                \
  ROW(CPU_BIND_FAILED, "cpu-bind-failed", PLACEMENT, PLACEMENT)                                    \
  ROW(MEMORY_BIND_FAILED, "memory-bind-failed", PLACEMENT, PLACEMENT)                              \
  ROW(NIC_BIND_FAILED, "nic-bind-failed", PLACEMENT, PLACEMENT)                                    \
  ROW(DEVICE_FAR, "device-far", PLACEMENT, PLACEMENT)                                              \
  ROW(CORE_SHARED, "core-shared", PLACEMENT, PLACEMENT)                                            \
  ROW(TOO_MANY_THREADS, "too-many-threads", PLACEMENT, PLACEMENT)                                  \
  ROW(KOKKOS_FAILED, "kokkos-failed", RUNTIME, KOKKOS)                                             \
  ROW(OFFLOAD_MISMATCH, "offload-mismatch", RUNTIME, PLACEMENT)                                    \
  ROW(DEVICE_MOVED, "device-moved", RUNTIME, PLACEMENT)                                            \
  ROW(HOST_MPI_BROKEN, "host-mpi-broken", CHECK, MPI)                                              \
  ROW(DEVICE_MPI_BROKEN, "device-mpi-broken", CHECK, DEVICE_MPI)                                   \
  ROW(DEVICE_MPI_MIXED, "device-mpi-mixed", CHECK, DEVICE_MPI)                                     \
  ROW(DEVICE_MPI_UNTESTED, "device-mpi-untested", CHECK, DEVICE_MPI)                               \
  ROW(DEVICE_MPI_UNCLAIMED, "device-mpi-unclaimed", CHECK, DEVICE_MPI)                             \
  ROW(DEVICE_MPI_SLOW, "device-mpi-slow", CHECK, DEVICE_MPI)                                       \
  ROW(PEER_COPIES_OFF, "peer-copies-off", CHECK, DEVICE_MPI)                                       \
  ROW(SPEED_COLLAPSED, "speed-collapsed", CHECK, MPI)                                              \
  ROW(NODE_SLOW, "node-slow", CHECK, MPI)                                                          \
  ROW(DEVICE_MPI_STAGED, "device-mpi-staged", CHECK, DEVICE_MPI)                                   \
  ROW(DEVICE_MPI_UNSTAGED, "device-mpi-unstaged", ALONE, DEVICE_MPI)                               \
  ROW(STAGING_FAILED, "staging-failed", ALONE, DEVICE_MPI)                                         \
  ROW(STAGING_SLOW, "staging-slow", ALONE, DEVICE_MPI)                                             \
  ROW(DEVICE_RACE, "device-race", ALONE, DEVICE_MPI)                                               \
  ROW(START_SLOW, "start-slow", ALONE, STATE)                                                      \
  ROW(MASK_IGNORED, "mask-ignored", ALONE, PLACEMENT)                                              \
  ROW(START_CRASH, "start-crash", ALONE, STATE)                                                    \
  ROW(DEVICE_MPI_CRASH, "device-mpi-crash", ALONE, DEVICE_MPI)                                     \
  ROW(DEVICE_MPI_HANG, "device-mpi-hang", ALONE, DEVICE_MPI)

#define RU_FINDING_ID(name, id, phase, status) RU_##name,
typedef enum ru_finding_id { RU_FINDINGS(RU_FINDING_ID) RU_FINDING_COUNT } ru_finding_id;
