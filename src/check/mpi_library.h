/* Which MPI library this is, and what it says about device buffers. */
#pragma once

#include "base/env.h"
#include "device/device.h"

#include <runup/runup.h>

typedef enum ru_mpi_family {
  RU_MPI_UNKNOWN,
  RU_MPI_OPEN_MPI,
  RU_MPI_SPECTRUM,
  RU_MPI_MPICH,
  RU_MPI_CRAY,
  RU_MPI_MVAPICH,
  RU_MPI_INTEL,
  RU_MPI_PARASTATION
} ru_mpi_family;

typedef struct ru_mpi_library {
  ru_mpi_family family;
  char name[48];
  char version[32]; /* may be "" */
  int major;
} ru_mpi_library;

/* From the text of MPI_Get_library_version. */
ru_mpi_library ru_mpi_identify(const char *text);

/* Open MPI itself, or a library made from it. */
bool ru_mpi_is_open_mpi(const ru_mpi_library *library);

/* The staging library stands in for Open MPI's query, and tells runup this if MPI has none. */
enum { RU_NO_SUCH_QUERY = -1 };

/* Only while MPI runs: before that the queries say no, or end the process. */
runup_claim ru_mpi_claim(const ru_mpi_library *library, const ru_vendor *vendor);

/* Whether a running Open MPI chose this component for point-to-point. It loads others too. */
bool ru_open_mpi_selected(const char *name);

/* Whether this running MPI remembers the IPC handle of device memory that has been freed, and then
 * delivers wrong data from a new buffer at the same address. */
bool ru_mpi_reuses_stale_ipc_handles(const ru_mpi_library *library);

bool ru_process_is_julia(void);

/* If the program's MPI, in this file, is one that Julia or conda may have brought: a blank, and a
 * sentence on how to use the site's in its place. Otherwise "". */
const char *ru_way_to_site_mpi(const char *file);

bool ru_cray_gpu_support_is_on(ru_env env);
/* Whose GPU transport library (GTL) is loaded: this build's vendor if several are, or NULL. */
const ru_vendor *ru_cray_gtl_loaded(void);
