/* MPI_Init, MPI_Finalize, the thread level, and which ranks share a host. */
#include "shim.h"

#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef char host_name[72];

static host_name *hosts;
static int world_rank, world_size;

static bool asks_for(const char *variable, const char *word) {
  const char *value = sim_setting(variable);
  return value && strcmp(value, word) == 0;
}

int shim_world_rank(void) {
  return world_rank;
}

int shim_thread_level(void) {
  static const struct {
    const char *name;
    int level;
  } caps[] = {{"single", MPI_THREAD_SINGLE},
              {"funneled", MPI_THREAD_FUNNELED},
              {"serialized", MPI_THREAD_SERIALIZED}};
  int level = MPI_THREAD_SINGLE;
  REAL(Query_thread)(&level);
  for (size_t i = 0; i < sizeof caps / sizeof *caps; i++)
    if (asks_for("SHIM_THREAD_LEVEL", caps[i].name) && caps[i].level < level)
      level = caps[i].level;
  return level;
}

int shim_world_rank_of(MPI_Comm comm, int rank) {
  MPI_Group group;
  MPI_Group world;
  int in_world = 0;
  PMPI_Comm_group(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_translate_ranks(group, 1, &rank, world, &in_world);
  PMPI_Group_free(&world);
  PMPI_Group_free(&group);
  return in_world;
}

static int route_to(int rank) {
  if (rank == world_rank)
    return SHIM_SELF;
  return strcmp(hosts[rank], hosts[world_rank]) == 0 ? SHIM_ON_NODE : SHIM_BETWEEN_NODES;
}

int shim_routes(MPI_Comm comm, int peer) {
  int size = 0;
  int routes = 0;
  PMPI_Comm_size(comm, &size);
  for (int member = 0; member < size; member++)
    if (peer < 0 || member == peer)
      routes |= route_to(shim_world_rank_of(comm, member));
  return routes;
}

static void gather_hosts(void) {
  PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &world_size);
  hosts = calloc((size_t)world_size, sizeof *hosts);
  if (!hosts)
    shim_die("out of memory", "host names");
  host_name own = "";
  gethostname(own, sizeof own - 1);
  PMPI_Allgather(own, sizeof own, MPI_CHAR, hosts, sizeof own, MPI_CHAR, MPI_COMM_WORLD);
}

static int is_gtl(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  return strstr(library->dlpi_name, "libmpi_gtl_") != NULL;
}

static void act_at_init(void) {
  bool gpu_started = sim_find("first-call", SIM_ANY_DEVICE) >= 0;
  if (asks_for("SHIM_INIT", "crash") || (asks_for("SHIM_INIT", "needs-gpu") && !gpu_started))
    raise(SIGSEGV);
  if (asks_for("SHIM_VERSION", "cray") && asks_for("MPICH_GPU_SUPPORT_ENABLED", "1") &&
      !dl_iterate_phdr(is_gtl, NULL))
    shim_die("MPI_Init", "GPU support is requested, but no GTL library is linked");
  if (asks_for("SHIM_INIT", "context"))
    sim_open_context(sim_current_device() < 0 ? 0 : sim_current_device());
  if (asks_for("SHIM_INIT", "context-everywhere") || asks_for("SHIM_INIT", "leave-on-device-0"))
    for (int device = 0; sim_open_context(device) == 0;)
      device++;
  if (asks_for("SHIM_INIT", "leave-on-device-0"))
    sim_select(0);
}

static int start(int *argc, char ***argv, int required) {
  sim_mark("MPI_Init");
  act_at_init();
  int provided = 0;
  int error = REAL(Init_thread)(argc, argv, required, &provided);
  if (error != MPI_SUCCESS)
    return error;
  gather_hosts();
  const char *needed = sim_setting("SHIM_INIT_NEEDS");
  if (needed && !getenv(needed))
    shim_die("MPI_Init lacks a variable", needed);
  shim_read_rules();
  shim_open_notes();
  sim_mark("MPI_Init-returned");
  return MPI_SUCCESS;
}

int MPI_Init(int *argc, char ***argv) {
  return start(argc, argv, MPI_THREAD_SINGLE);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  int error = start(argc, argv, required);
  if (error == MPI_SUCCESS)
    *provided = shim_thread_level();
  return error;
}

int MPI_Query_thread(int *provided) {
  *provided = shim_thread_level();
  return MPI_SUCCESS;
}

int MPI_Finalize(void) {
  sim_mark("MPI_Finalize");
  if (asks_for("SHIM_FINALIZE", "needs-context") && sim_context_count() == 0)
    raise(SIGSEGV);
  shim_land_late_data();
  return REAL(Finalize)();
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *part) {
  if (!asks_for("SHIM_SPLIT", "alone"))
    return REAL(Comm_split_type)(comm, type, key, info, part);
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return PMPI_Comm_split(comm, rank, key, part);
}

ALSO_AS_PMPI(Init);
ALSO_AS_PMPI(Init_thread);
ALSO_AS_PMPI(Query_thread);
ALSO_AS_PMPI(Finalize);
ALSO_AS_PMPI(Comm_split_type);
