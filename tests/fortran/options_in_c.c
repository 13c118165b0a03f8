/* Takes the place of runup_init, to see what the Fortran module passes to it. */
#include <runup/runup.h>
#include <string.h>

static int command_line_arrived(int argc, char **argv) {
  return argc == 4 && strstr(argv[0], "fortran_options") &&
         strcmp(argv[1], "--kokkos-threads=1") == 0 && strcmp(argv[2], "") == 0 &&
         strcmp(argv[3], "a b") == 0 && !argv[4];
}

static int options_arrived(const runup_options *o) {
  return o->size == sizeof *o && !o->allocator && !o->log && o->check_pool == 13 &&
         o->meeting == 14 && o->exits_if_slow && o->gpu == 1 && o->sharing == 2 && o->order == 3 &&
         o->thread_level == 4 && o->device_mpi == 5 && o->check_ops == 6 && o->decoy == 7 &&
         o->report == 8 && o->trace == 9 && o->required_thread_level == 10 && o->kokkos == 11 &&
         o->cpu_bind == 12 && o->needs_host_access && o->timeout == 1.5 && !o->waive_self &&
         o->falls_back && strcmp(o->device_map, "3,2") == 0 &&
         strcmp(o->local_rank_var, "MY_RANK") == 0 && strcmp(o->remedy, "") == 0 &&
         strcmp(o->architectures, "sm_80") == 0 && o->devices_per_rank == 15 &&
         o->memory_bind == 16 && o->nic_bind == 17;
}

runup_status runup_init(int *argc, char ***argv, const runup_options *options) {
  int arrived = command_line_arrived(*argc, *argv) && options_arrived(options);
  (*argv)[1] = (*argv)[--*argc]; /* as Kokkos takes out its flags */
  return arrived ? RUNUP_OK : RUNUP_ERR_ARGUMENT;
}
