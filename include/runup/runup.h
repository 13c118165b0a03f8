/* runup: start the GPU, MPI and Kokkos with one call, and ask what works.
 *
 * Errors: a function that can fail returns a runup_status, and leaves a sentence for
 * runup_last_error(). A "collective" function must be called by every rank, and gives every rank
 * the same status.
 *
 * Growth: a struct that the caller fills starts with its size, and zero in any other field means
 * "the default". A struct that the library owns gains fields only at its end, so reach it through
 * the pointers that the library gives. Enumerations gain values only at their ends. */
#ifndef RUNUP_RUNUP_H
#define RUNUP_RUNUP_H

#include <runup/runup_config.h>
#include <stddef.h>

#define RUNUP_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define RUNUP_SIZED_INIT(type)                                                                     \
  [] {                                                                                             \
    auto sized = type();                                                                           \
    sized.size = sizeof sized;                                                                     \
    return sized;                                                                                  \
  }()
extern "C" {
#else
#define RUNUP_SIZED_INIT(type)                                                                     \
  { .size = sizeof(type) }
#endif

typedef enum runup_status {
  RUNUP_OK,
  RUNUP_ERR_ARGUMENT,   /* a bad argument */
  RUNUP_ERR_SETTING,    /* a bad option or RUNUP_* variable */
  RUNUP_ERR_STATE,      /* called too early, or after MPI or Kokkos has ended */
  RUNUP_ERR_DEVICE,     /* no usable GPU, or its runtime failed */
  RUNUP_ERR_PLACEMENT,  /* ranks cannot have the devices asked for */
  RUNUP_ERR_MPI,        /* MPI cannot start or fails on host memory */
  RUNUP_ERR_KOKKOS,     /* Kokkos cannot start on the rank's device */
  RUNUP_ERR_DEVICE_MPI, /* device buffers are required and do not work */
  RUNUP_ERR_MEMORY
} runup_status;

/* ---- Options. docs/settings.md explains each; its RUNUP_* variable beats the field. ---- */

typedef enum runup_gpu_mode {
  RUNUP_GPU_DEFAULT, /* require in a GPU build, off in a host build */
  RUNUP_GPU_REQUIRE,
  RUNUP_GPU_OPTIONAL,
  RUNUP_GPU_OFF
} runup_gpu_mode;

typedef enum runup_sharing {
  RUNUP_SHARING_WARN,
  RUNUP_SHARING_ALLOW,
  RUNUP_SHARING_REFUSE
} runup_sharing;

typedef enum runup_order {
  RUNUP_ORDER_DEFAULT, /* gpu-first */
  RUNUP_ORDER_GPU_FIRST,
  RUNUP_ORDER_MPI_FIRST
} runup_order;

typedef enum runup_cpu_bind { RUNUP_CPU_BIND_KEEP, RUNUP_CPU_BIND_NEAR_DEVICE } runup_cpu_bind;

typedef enum runup_memory_bind {
  RUNUP_MEMORY_BIND_KEEP,
  RUNUP_MEMORY_BIND_NEAR_DEVICE
} runup_memory_bind;

typedef enum runup_nic_bind { RUNUP_NIC_BIND_KEEP, RUNUP_NIC_BIND_NEAR_DEVICE } runup_nic_bind;

typedef enum runup_thread_level {
  RUNUP_THREAD_DEFAULT, /* funneled is wanted, and nothing is required */
  RUNUP_THREAD_SINGLE,
  RUNUP_THREAD_FUNNELED,
  RUNUP_THREAD_SERIALIZED,
  RUNUP_THREAD_MULTIPLE
} runup_thread_level;

typedef enum runup_device_mpi_mode {
  RUNUP_DEVICE_MPI_AUTO,
  RUNUP_DEVICE_MPI_REQUIRE,
  RUNUP_DEVICE_MPI_LATER,
  RUNUP_DEVICE_MPI_ASSUME,
  RUNUP_DEVICE_MPI_OFF
} runup_device_mpi_mode;

/* Bits for check_ops. Point-to-point is always checked. */
enum {
  RUNUP_OPS_P2P = 1,
  RUNUP_OPS_COLLECTIVES = 2,
  RUNUP_OPS_NONBLOCKING_COLLECTIVES = 4,
  RUNUP_OPS_ONE_SIDED = 8
};

typedef enum runup_pool_check {
  RUNUP_POOL_OFF,
  RUNUP_POOL_SELF,      /* each rank sends pool memory to itself */
  RUNUP_POOL_ALL_ROUTES /* an MPI that cannot share pool memory between ranks may abort */
} runup_pool_check;

typedef enum runup_decoy_mode { RUNUP_DECOY_ON, RUNUP_DECOY_OFF } runup_decoy_mode;

typedef enum runup_meeting_mode { RUNUP_MEETING_ON, RUNUP_MEETING_OFF } runup_meeting_mode;

typedef enum runup_report_level {
  RUNUP_REPORT_FINDINGS,
  RUNUP_REPORT_OFF,
  RUNUP_REPORT_SUMMARY,
  RUNUP_REPORT_RANKS
} runup_report_level;

typedef enum runup_trace_mode { RUNUP_TRACE_OFF, RUNUP_TRACE_ON } runup_trace_mode;

typedef enum runup_kokkos_mode {
  RUNUP_KOKKOS_START, /* start Kokkos, or adopt a running one, if runup has one */
  RUNUP_KOKKOS_LEAVE  /* the framework starts Kokkos: only export KOKKOS_DEVICE_ID */
} runup_kokkos_mode;

typedef enum runup_severity {
  RUNUP_SEVERITY_TRACE, /* a step or transfer that is about to begin */
  RUNUP_SEVERITY_INFO,  /* a line of the report */
  RUNUP_SEVERITY_NOTE,  /* findings have this severity or a higher one */
  RUNUP_SEVERITY_WARNING,
  RUNUP_SEVERITY_ERROR
} runup_severity;

/* Receives one message, with no final newline. It may call the queries, and nothing else here. */
typedef void (*runup_log_fn)(runup_severity severity, const char *message, void *context);

/* Where the program's communication buffers come from. Under an MPICH before 4.3.1 with GPU
 * support, the check does not release its blocks: see docs/device-buffers.md. */
typedef struct runup_allocator {
  size_t size;
  const char *name;                               /* for messages; may be NULL */
  void *(*allocate)(size_t bytes, void *context); /* NULL on failure */
  void (*release)(void *memory, void *context);
  void *context;
} runup_allocator;
#define RUNUP_ALLOCATOR_INIT RUNUP_SIZED_INIT(runup_allocator)

typedef struct runup_kokkos_bridge runup_kokkos_bridge;

/* runup_init copies this, with its strings and its allocator. The callbacks and their contexts
 * must stay valid until runup_finalize. */
typedef struct runup_options {
  size_t size;
  runup_gpu_mode gpu;
  runup_sharing sharing;
  const char *device_map;     /* ordinals by local rank: "3,2,1,0" */
  const char *local_rank_var; /* the variable in which an unknown launcher gives the local rank */
  runup_order order;
  runup_cpu_bind cpu_bind;
  runup_thread_level thread_level;
  runup_device_mpi_mode device_mpi;
  unsigned check_ops;
  double timeout; /* seconds */
  runup_decoy_mode decoy;
  runup_report_level report;
  runup_trace_mode trace;

  /* What only the program can know. No variable changes these. */
  runup_thread_level required_thread_level; /* init fails if MPI grants less */
  runup_kokkos_mode kokkos;
  int needs_host_access; /* nonzero: kernels use ordinary host memory, so AMD GPUs need XNACK */
  int waive_self;        /* nonzero: no rank sends device buffers to itself */
  int falls_back;     /* nonzero: the program uses host buffers when device buffers do not work */
  const char *remedy; /* the program's own advice for that case: "rebuild with host buffers" */
  const runup_allocator *allocator; /* default: Kokkos's device memory, else the runtime's */
  runup_log_fn log;                 /* default: stderr */
  void *log_context;

  runup_pool_check check_pool; /* a setting, like those at the top */
  int reserved;                /* must be 0; without it, a later field would lie in padding */
  runup_meeting_mode meeting;  /* a setting too */
  int exits_if_slow;           /* nonzero: a step that outlasts the timeout ends the process */
  /* All that the program's kernels were built for: "sm_80,sm_90", "70-real;80" or "gfx90a". Init
   * fails on a GPU that can run none of them. docs/api.md has the rules. */
  const char *architectures;

  /* Three more settings. docs/placement.md explains them. */
  int devices_per_rank;
  runup_memory_bind memory_bind;
  runup_nic_bind nic_bind;
  int reserved_2; /* must be 0, like `reserved` */

  /* The program's Kokkos, in place of the one that runup was built with. See runup_kokkos.hpp. */
  const runup_kokkos_bridge *own_kokkos;
} runup_options;
#define RUNUP_OPTIONS_INIT RUNUP_SIZED_INIT(runup_options)

/* ---- Starting and ending ---- */

/* Collective. Starts the GPU runtime, binds the rank's device, starts or adopts MPI and Kokkos,
 * and checks device buffers. Any argument may be NULL. Kokkos removes its flags from argv.
 * Pair every call, failed or not, with runup_finalize. A further call is counted, changes nothing
 * and returns the first one's status, or an error if the job lacks what it requires. */
RUNUP_API runup_status runup_init(int *argc, char ***argv, const runup_options *options);

/* Collective. The call that matches the first runup_init ends Kokkos and then MPI, each only if
 * runup started it and it still runs. It never resets the device. While an init or a check is
 * running, as when an exit handler interrupts one, it ends nothing and returns RUNUP_ERR_STATE. */
RUNUP_API runup_status runup_finalize(void);

/* In place of runup_init, for a tool that starts another program: chooses the rank's device and
 * CPUs as runup_init would, but makes no context and starts no MPI. Every rank of the node must
 * call it, and gets a status of its own. The answer is runup_query()->self. Pair it with
 * runup_finalize. It binds memory and the network card if asked to, and cuts a mask that lists
 * slices of GPUs down to the rank's own. If the node's ranks did not all meet, or it has warned for
 * the node, a socket stays open for the late ones. */
RUNUP_API runup_status runup_choose(const runup_options *options);

/* Why this thread's last failed call failed; "" if none has. */
RUNUP_API const char *runup_last_error(void);

/* Makes the rank's device current in the calling thread; a new thread starts on device 0. */
RUNUP_API runup_status runup_bind_thread(void);

/* ---- Queries: safe from any thread, and at any time. ---- */

typedef enum runup_capability {
  RUNUP_CAP_DEVICE, /* every rank is bound to a GPU */
  RUNUP_CAP_MPI,
  RUNUP_CAP_KOKKOS,
  RUNUP_CAP_DEVICE_MPI,                     /* point-to-point, on every route that the job has */
  RUNUP_CAP_DEVICE_COLLECTIVES,             /* Allreduce, Bcast and Alltoall, not in place */
  RUNUP_CAP_DEVICE_NONBLOCKING_COLLECTIVES, /* Iallreduce, Ireduce and Ibcast */
  RUNUP_CAP_DEVICE_ONE_SIDED,               /* Put with fences, and Get with a local flush */
  RUNUP_CAP_THREAD_MULTIPLE,
  RUNUP_CAP_PEERS_VISIBLE,     /* every rank sees the devices of the other ranks on its node */
  RUNUP_CAP_KOKKOS_DEVICE_MPI, /* as RUNUP_CAP_DEVICE_MPI, but always for Kokkos's device memory */
  RUNUP_CAP_DEVICE_STAGING /* the staging library copies the device buffers that MPI cannot carry */
} runup_capability;

/* 1 or 0, the same on every rank. 0 before runup_init, after it failed, and for unknown values. */
RUNUP_API int runup_has(runup_capability capability);

typedef struct runup_device {
  int index; /* the runtime's ordinal */
  int count; /* devices that this rank sees */
  const char *name;
  const char *uuid;         /* "" if the runtime has none */
  const char *pci;          /* "0000:c1:00.0" */
  const char *architecture; /* "sm_80", "gfx90a" */
  int major, minor;         /* compute capability */
  size_t memory_bytes;
  int ranks;         /* ranks that use it, this one included */
  int numa;          /* its NUMA domain, as in runup_rank */
  const char *xnack; /* "on", "off" or "unknown" for an AMD GPU; else "" */

  /* On an Intel GPU, `index` counts the tiles, and docs/placement.md explains these two. */
  const char *path;  /* in Level Zero's lists: "3", or "3.1" for a sub-device; else "" */
  int offload_index; /* for Kokkos, SYCL and OpenMP, or -1 if that is not known; else `index` */
} runup_device;

/* A NUMA domain that has CPUs. A node's cores are numbered from 0, domain by domain. */
typedef struct runup_domain {
  int number;
  const char *cpus;
  int first_core, core_count;
} runup_domain;

/* A GPU or a network card. */
typedef struct runup_part {
  const char *name;
  const char *pci;
  int numa;
} runup_part;

/* What a node has, whether or not the job may use it. Each list ends with a NULL pointer. */
typedef struct runup_hardware {
  const runup_domain *const *domains;
  const runup_part *const *gpus;
  const runup_part *const *cards;
} runup_hardware;

typedef struct runup_rank {
  int rank;
  int local_rank, local_size; /* among the ranks of its host */
  int node;                   /* from 0, in the order of the nodes' first ranks */
  const char *host;
  const char *cpus;              /* "0-7,64-71" */
  const char *local_rank_source; /* the launcher's variable, or "MPI" */
  const char *binding;           /* how the device was chosen; see docs/api.md */
  int bound_before_mpi;
  const runup_device *device; /* NULL without one */
  const char *planning; /* where the node's ranks agreed on devices: "meeting", "mpi" or "none" */

  /* Unknown (-1, "", 0) if the topology was not read. runup_init reads it only where it matters;
   * gathered and planned ranks have it whenever the build has hwloc. */
  int numa;                 /* the NUMA domain that holds all its CPUs, or -1 */
  const char *cores;        /* "8-15", numbered as in runup_domain */
  const char *network_card; /* the nearest: "mlx5_0" */
  int far;                  /* nonzero: none of its CPUs is in its device's NUMA domain */
  const runup_hardware
      *hardware; /* one pointer for like nodes; NULL in runup_query, and if unknown */

  /* All its devices, ending with NULL: one, unless RUNUP_DEVICES_PER_RANK asks for more. The first
   * is `device`, and the list is empty without that. */
  const runup_device *const *devices;
  /* What runup has set, or "". */
  const char *memory_domains; /* the NUMA domains that its memory comes from first: "2" */
  const char *card_variables; /* "UCX_NET_DEVICES=mlx5_0:1", with blanks between several */
} runup_rank;

typedef enum runup_claim { RUNUP_CLAIM_NONE, RUNUP_CLAIM_NO, RUNUP_CLAIM_YES } runup_claim;
typedef enum runup_verdict { RUNUP_UNTESTED, RUNUP_WORKS, RUNUP_BROKEN } runup_verdict;

typedef enum runup_operation {
  RUNUP_OP_P2P,
  RUNUP_OP_ALLREDUCE,
  RUNUP_OP_BCAST,
  RUNUP_OP_ALLTOALL,
  RUNUP_OP_IALLREDUCE,
  RUNUP_OP_IREDUCE,
  RUNUP_OP_IBCAST,
  RUNUP_OP_PUT,
  RUNUP_OP_GET
} runup_operation;

typedef enum runup_route {
  RUNUP_ROUTE_SELF,
  RUNUP_ROUTE_ON_NODE,
  RUNUP_ROUTE_BETWEEN_NODES,
  RUNUP_ROUTE_GROUP /* the one route of every operation but point-to-point */
} runup_route;

typedef enum runup_memory {
  RUNUP_MEMORY_PLAIN,   /* cudaMalloc, hipMalloc */
  RUNUP_MEMORY_PROGRAM, /* the caller's allocator, else Kokkos's, else as plain */
  RUNUP_MEMORY_MANAGED,
  RUNUP_MEMORY_POOL /* cudaMallocAsync, hipMallocAsync */
} runup_memory;

/* What the check found for one kind of memory, operation and route. */
typedef struct runup_result {
  runup_memory memory;
  runup_operation operation;
  runup_route route;
  runup_verdict verdict;
  size_t bytes;      /* works: the largest message tried; broken: the first that failed */
  const char *cause; /* "" unless broken */
  const char *memory_name, *operation_name, *route_name, *verdict_name;
} runup_result;

typedef struct runup_finding {
  const char *id; /* stable; docs/findings.md lists them */
  runup_severity severity;
  const char *severity_name;
  const char *step;
  const char *ranks; /* "0-3,8", ending in ",..." where the list is cut */
  int rank_count;
  const char *host; /* of the rank whose words follow */
  const char *seen;
  const char *remedy;
  const char
      *hosts; /* of all its ranks: "node[01-03,07]", ending in ",..." where the list is cut */
} runup_finding;

typedef struct runup_step {
  const char *name;
  double seconds; /* on this rank */
} runup_step;

/* No string is NULL. Each list ends with a NULL pointer. */
typedef struct runup_info {
  int started; /* 1 from a successful runup_init until runup_finalize */
  const char *version;
  const char *backend;        /* "host", "cuda", "hip", "level-zero" */
  const char *compiler;       /* that built the library */
  const char *gpu_runtime;    /* "CUDA 12.4, driver 12.6"; "" if not started */
  const char *kokkos_version; /* "" if neither the build nor own_kokkos has one */
  const char *mpi_library;    /* "Open MPI", "Cray MPICH", ...; "" without MPI */
  const char *mpi_version;
  runup_thread_level thread_level; /* granted */
  const char *thread_level_name;
  runup_order order; /* as it happened: an adopted MPI came first */
  const char *order_name;
  int size, node_count;
  const runup_rank *self;   /* never NULL; its numbers are -1 while unknown */
  runup_claim claim;        /* what MPI says about device buffers */
  runup_verdict device_mpi; /* what was found, for the memory that the program uses */
  const char *claim_name, *device_mpi_name;
  const char *device_mpi_reason; /* the cause, or what was covered */
  const runup_result *const *results;
  const runup_finding *const *findings;
  const runup_step *const *steps;
} runup_info;

/* All that was learned, also by a failed init; never NULL. What it points to never changes, and
 * lasts until runup_finalize. Ask again after runup_check. */
RUNUP_API const runup_info *runup_query(void);

/* The result of one kind of transfer; RUNUP_UNTESTED if it was not tried. */
RUNUP_API runup_verdict runup_verdict_of(runup_memory memory, runup_operation operation,
                                         runup_route route);

typedef struct runup_setting {
  const char *name; /* of the variable */
  const char *values;
  const char *default_value;
  const char *help;
} runup_setting;

/* A row of the settings table, or NULL outside it. */
RUNUP_API const runup_setting *runup_setting_at(int index);

/* ---- Reports. Both work after a failed init too. ---- */

/* Collective. Rank 0 gets every rank's record in rank order, ending with NULL and valid until the
 * next call of this, runup_report or runup_finalize. The other ranks get an empty list. */
RUNUP_API runup_status runup_gather_ranks(const runup_rank *const **ranks);

/* Collective, with one level on all ranks. Rank 0 writes the report, findings included, to log
 * (NULL: stderr). */
RUNUP_API runup_status runup_report(runup_report_level level, runup_log_fn log, void *context);

/* ---- Placement ---- */

typedef struct runup_level {
  const char *name; /* "group", "cabinet", "chassis", "slot", "switch", "block" */
  int count;        /* how many of them the job spans */
} runup_level;

typedef struct runup_network {
  const char *source;               /* "cray-pmi", "cname", "xname", "slurm" or "unknown" */
  const runup_level *const *levels; /* outermost first, ending with NULL; empty if unknown */
} runup_network;

/* Collective. Where the job sits in the network: the same on every rank, never NULL, and valid
 * until runup_finalize. */
RUNUP_API runup_status runup_survey_network(const runup_network **network);

typedef struct runup_plan {
  const runup_rank *const *ranks; /* ending with NULL */
} runup_plan;

/* What runup_init would choose on the node in an hwloc XML file; it needs no GPU, MPI or init. cpus
 * has a list such as "0-7,64-71" for each rank, or is NULL for ranks that are not pinned. It obeys
 * RUNUP_CPU_BIND, RUNUP_DEVICE_MAP, RUNUP_DEVICES_PER_RANK and RUNUP_SHARING=refuse. Devices are
 * numbered in PCI order. */
RUNUP_API runup_status runup_plan_create(const char *topology, int rank_count,
                                         const char *const *cpus, runup_plan **plan);
/* Accepts NULL. */
RUNUP_API void runup_plan_destroy(runup_plan *plan);

/* ---- Device buffers ---- */

typedef struct runup_check_options {
  size_t size;
  unsigned check_ops; /* default: as in runup_init, or all of them in a deep check */
  int deep;           /* nonzero: sizes to 64 MiB, many messages at once, managed and pool memory */
  const runup_allocator *allocator; /* default: as in runup_init */
} runup_check_options;
#define RUNUP_CHECK_OPTIONS_INIT RUNUP_SIZED_INIT(runup_check_options)

/* Collective. Runs the device-buffer check again and replaces its answers. Call it from the thread
 * that calls MPI. Broken device buffers are an error only under RUNUP_DEVICE_MPI=require. */
RUNUP_API runup_status runup_check(const runup_check_options *options);

typedef struct runup_speed {
  size_t size;
  /* Seconds for an 8-byte exchange, and bytes a second in one direction, for the slowest rank.
   * The direct figures are 0 where device buffers are not known to work. */
  double direct_latency, direct_bandwidth;
  double staged_latency, staged_bandwidth;
} runup_speed;
#define RUNUP_SPEED_INIT RUNUP_SIZED_INIT(runup_speed)

/* Collective. Times device-to-device exchanges on a route, direct and staged through pinned host
 * memory. All figures are 0 if the job has no such route, or no GPU. */
RUNUP_API runup_status runup_measure(runup_route route, runup_speed *speed);

/* Memory that MPI can send and receive: plain device memory where that works, else pinned host
 * memory, or ordinary memory without a GPU. */
typedef struct runup_buffer runup_buffer;

RUNUP_API runup_status runup_buffer_create(size_t bytes, runup_buffer **buffer);
/* Accepts NULL. */
RUNUP_API void runup_buffer_destroy(runup_buffer *buffer);
/* The address to give to MPI. */
RUNUP_API void *runup_buffer_data(const runup_buffer *buffer);
RUNUP_API int runup_buffer_on_device(const runup_buffer *buffer);
/* Copy from or to device or host memory. The bytes are in place on return. */
RUNUP_API runup_status runup_buffer_copy_in(runup_buffer *buffer, size_t offset, const void *source,
                                            size_t bytes);
RUNUP_API runup_status runup_buffer_copy_out(const runup_buffer *buffer, size_t offset,
                                             void *target, size_t bytes);

#ifdef __cplusplus
}
#endif
#endif
