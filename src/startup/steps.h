/* The steps of the sequence that have files of their own. */
#pragma once

#include "findings/event.h"
#include "startup/job.h"

/* Lists the devices and makes no context. False if MPI_Init would now die. */
bool ru_start_gpu(ru_job *job);

/* For a process that starts another program, before ru_start_gpu. If the mask lists slices of GPUs,
 * the runtime may show every rank only the first, so this cuts the list down to the rank's own. */
void ru_keep_own_slices(const ru_job *job);

/* False if another MPI than runup's would get its calls. */
bool ru_mpi_is_callable(ru_job *job);

/* Learns which MPI this is and whether it runs already, which settles the order. False if it has
 * ended. */
bool ru_identify_mpi(ru_job *job);

/* After that, and before the meeting: asks the launcher for what its variables lack. */
void ru_complete_launch(ru_job *job);

/* What doctor needs in case MPI_Init dies. Its texts last until the next call. */
ru_event ru_mpi_step_event(const ru_job *job);

/* Starts or adopts MPI. False if it is not up, so that there is nobody to agree with. */
bool ru_start_mpi(ru_job *job, const ru_init_call *call);

/* Whether the rank wants no GPU, or its build can have none. */
bool ru_abstains(const ru_job *job);

/* Collective, once the ranks are bound. If one has found no GPU and none requires one, all give
 * theirs up. Ranks that want none leave the GPUs and the check to the others. */
void ru_settle_who_has_gpus(ru_job *job);

/* Gives the rank's device to OpenACC and OpenMP. */
void ru_bind_offloads(ru_job *job);

/* Sets ru_kokkos. Call it once the settings have been read from the options that were `given`. */
void ru_choose_kokkos(ru_job *job, const runup_options *given);

/* Starts or adopts Kokkos, or prepares the environment for a framework that will start it. Call it
 * under the crash guard. */
void ru_start_kokkos(ru_job *job, int *argc, char **argv);

/* Tells the watchdog that a step begins. */
void ru_watch_step(const ru_job *job);

/* Before a device is chosen, so that none is preferred that the program cannot use. */
void ru_mark_devices_that_cannot_run(ru_job *job);

/* Raises wrong-architecture. A rank gives up an optional GPU that cannot run the program. */
void ru_compare_architectures(ru_job *job);

/* Collective. Raises nodes-differ. */
void ru_compare_nodes(ru_job *job);

/* For a rank that has a device. The first asks a Kokkos that has its own numbers, and replaces each
 * device's offload_index. The second raises offload-mismatch if that is unknown, or a shared
 * card's. */
void ru_number_devices_as_kokkos_does(ru_job *job);
void ru_warn_if_not_given_own_device(ru_job *job, const char *runtime);
