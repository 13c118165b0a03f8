/* What is known of the process and its MPI before any device transfer. */
#pragma once

#include "check/mpi_library.h"

/* What in the process's surroundings can break MPI's host messages. */
typedef struct ru_confinement {
  bool filters_system_calls;            /* as containers do, which may forbid process_vm_readv */
  bool ptrace_restricted;               /* so that siblings may not use that call */
  bool has_user_namespace;              /* the same, if each rank has its own */
  bool little_shared_memory;            /* in /dev/shm */
  bool little_locked_memory;            /* which network cards need for large messages */
  bool has_container_bridge;            /* an interface that has the same address on every node */
  bool little_address_space, few_files; /* which can keep MPI from starting */
} ru_confinement;

typedef struct ru_evidence {
  ru_env env;
  ru_mpi_library mpi;
  const ru_vendor *vendor;
  runup_claim claim;
  runup_thread_level thread_level;
  const ru_vendor *gtl;   /* whose GPU transport library for Cray MPICH is loaded, or NULL */
  bool mpi_built_for_gpu; /* as Open MPI's header says */
  bool ucx_loaded, ucx_gpu_module_loaded;
  bool ucx_selected;        /* Open MPI sends its messages through UCX */
  bool ob1_selected;        /* or through its own transports */
  char ucx_transports[256]; /* UCX_TLS as UCX has read it, or "" */
  bool peers_hidden;
  bool stages; /* so the program need not change what it gives MPI */
  ru_confinement confinement;
  bool peer_memory_module;  /* the kernel's, for GPUDirect RDMA */
  bool kokkos_uses_pool;    /* the program's memory is Kokkos's, and from a pool */
  bool is_julia, is_python; /* whose libraries have pools of their own */
} ru_evidence;

/* Looks at the loaded libraries and kernel modules. Before MPI runs, it has selected nothing. */
ru_evidence ru_gather_evidence(const ru_mpi_library *mpi);

bool ru_is_switched_off(const ru_evidence *seen, const char *variable);

bool ru_slurm_binds_gpus(const ru_evidence *seen);

/* Whether a list of components, which a leading ^ turns into exclusions, leaves out the one that
 * goes by `part` or `alias`. A NULL list leaves out nothing. */
bool ru_list_leaves_out(const char *list, const char *part, const char *alias);

bool ru_may_use_ucx(const ru_evidence *seen);

/* UCX_TLS, as UCX has read it if that is known; NULL if it is not set. */
const char *ru_ucx_transports(const ru_evidence *seen);

bool ru_ucx_gpu_transport_is_off(const ru_evidence *seen);

/* MPI's claim, corrected by what is known of the UCX that carries its messages. */
runup_claim ru_likely_support(const ru_evidence *seen);
