/* Calls runup_init, checks that what it reports is what the process has, and prints a line for each
 * rank from what rank 0 has gathered. A device is "ordinal/ranks/NUMA domain".
 *
 *   0: devices=0/1/0,1/1/0 cpus=0 memory=0 card=mlx5_0 <UCX_NET_DEVICES=mlx5_0:1>
 *   findings=
 *
 * Arguments: `mpi-first` starts MPI itself, and `alone` also gives each rank a job of its own. */
#include "scenario.h"
#include "whole_lines.h"

#include <linux/mempolicy.h>
#include <runup/runup_mpi.h>
#include <sys/syscall.h>
#include <unistd.h>

static char variables_at_mpi_init[512];

static void note_variables(void) {
  static const char *const names[] = {"UCX_NET_DEVICES", "FI_VERBS_DEVICE_NAME",
                                      "FI_CXI_DEVICE_NAME", "MPICH_OFI_NIC_POLICY",
                                      "MPICH_OFI_NIC_MAPPING"};
  char *text = variables_at_mpi_init;
  for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
    if (getenv(names[i]))
      (void)snprintf(text + strlen(text), sizeof variables_at_mpi_init - strlen(text), "%s%s=%s",
                     text[0] ? " " : "", names[i], getenv(names[i]));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  int (*next)(int *, char ***, int, int *); /* the shim's, if that is loaded */
  void *address = dlsym(RTLD_NEXT, __func__);
  memcpy((void *)&next, (void *)&address, sizeof address);
  note_variables();
  return next(argc, argv, required, provided);
}

static void expect_reported_memory_policy(const char *domains) {
  int policy = -1;
  unsigned long mask[16] = {0};
  if (syscall(SYS_get_mempolicy, &policy, mask, 8 * sizeof mask, NULL, 0) != 0)
    EXPECT(!domains[0]);
  else if (!domains[0])
    EXPECT(policy == MPOL_DEFAULT);
  else /* a strict policy would end the job when its domain is full */
    EXPECT(policy != MPOL_DEFAULT && policy != MPOL_BIND &&
           mask[0] == 1UL << strtol(domains, NULL, 10));
}

/* runup makes a context only on the first, and the program may go on to any of them. */
static void expect_devices_to_be_usable(const runup_rank *self) {
  int count = 0;
  while (self->devices[count])
    count++;
  EXPECT(count > 0 && self->devices[0] == self->device);
  int first = own_device();
  int last = count > 0 ? self->devices[count - 1]->index : -1;
  EXPECT(sim_current_device() == first && (getenv("SHIM_INIT") || sim_context_count() == 1));
  if (RUNUP_HAVE_LEVEL_ZERO) /* it has no current device */
    return;
  choose_device(last);
  EXPECT(runup_check(NULL) == RUNUP_OK);
  EXPECT(sim_current_device() == last && own_device() == first && !finding_named("device-moved"));
  EXPECT(runup_query()->self->devices[count - 1]->index == last);
}

static void print_rank(const runup_rank *rank) {
  printf("%d: devices=", rank->rank);
  for (const runup_device *const *each = rank->devices; *each; each++)
    printf("%s%d/%d/%d", each == rank->devices ? "" : ",", (*each)->index, (*each)->ranks,
           (*each)->numa);
  printf(" cpus=%s memory=%s card=%s <%s>\n", rank->cpus, rank->memory_domains, rank->network_card,
         rank->card_variables);
}

static void print_job(void) {
  const runup_rank *const *ranks = NULL;
  EXPECT(runup_gather_ranks(&ranks) == RUNUP_OK);
  if (!ranks[0])
    return;
  for (; *ranks; ranks++)
    print_rank(*ranks);
  printf("findings=");
  for (const runup_finding *const *finding = runup_query()->findings; *finding; finding++)
    printf("%s%s", finding == runup_query()->findings ? "" : ",", (*finding)->id);
  printf("\n");
}

int main(int argc, char **argv) {
  bool starts_mpi = argc > 1;
  MPI_Comm comm = starts_mpi && same(argv[1], "alone") ? MPI_COMM_SELF : MPI_COMM_WORLD;
  if (starts_mpi) {
    MPI_Init(NULL, NULL);
    note_variables();
  }
  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_OFF;
  if (EXPECT(runup_init_comm(comm, NULL, NULL, &options) == RUNUP_OK)) {
    const runup_rank *self = runup_query()->self;
    print_whole_lines();
    /* Only the user's own variables may be set without being reported. */
    EXPECT(same(self->card_variables, variables_at_mpi_init) ||
           (!self->card_variables[0] && !getenv("_RUNUP_CARD_VARIABLES")));
    if (self->rank == 0)
      printf("MPI_Init saw <%s>\n", variables_at_mpi_init);
    expect_reported_memory_policy(self->memory_domains);
    expect_devices_to_be_usable(self);
    print_job();
    MPI_Barrier(MPI_COMM_WORLD); /* a rank's reservations end with its job */
  }
  EXPECT(runup_finalize() == RUNUP_OK);
  if (starts_mpi)
    MPI_Finalize();
  return test_status();
}
