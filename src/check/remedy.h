/* What to change when device buffers fail. A remedy appears only with its evidence. */
#pragma once

#include "check/answers.h"
#include "check/mpi_library.h"

/* What is known of the process, whatever fails. */
typedef struct ru_evidence {
  ru_env env;
  ru_mpi_library mpi;
  ru_vendor vendor;
  runup_claim claim;
  runup_thread_level thread_level;
  ru_vendor gtl;
  bool mpi_built_for_gpu; /* as Open MPI's header says */
  bool ucx_loaded, ucx_gpu_module_loaded;
  bool peers_hidden;
  bool peer_memory_module;        /* the kernel's, for GPUDirect RDMA */
  const char *kokkos_pool_option; /* if the program's memory is Kokkos's, and from a pool */
} ru_evidence;

typedef struct ru_failure {
  runup_memory memory;
  int path;
  ru_cause cause;   /* RU_CAUSE_NONE: nothing was tried */
  bool some_works;  /* some point-to-point transfer of plain memory has worked */
  bool plain_works; /* point-to-point on every route, from plain memory */
} ru_failure;

/* Appends every remedy that fits, each after a blank unless the text is empty. */
void ru_append_remedies(const ru_evidence *evidence, const ru_failure *failure, char *text,
                        size_t capacity);
