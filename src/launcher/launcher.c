#include "launcher/launcher.h"

#include "base/system.h"
#include "base/text.h"
#include "launcher/flux.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct ru_launcher {
  const char *name;
  const char *local_rank, *local_size, *rank, *size; /* its variables, or NULL */
  /* Whether this launcher started the process. By default: if it gives a local rank. */
  bool (*started_us)(ru_env env);
  /* Corrects what was read from those variables. */
  void (*refine)(ru_env env, ru_launch *launch);
  /* The variables that identify the job. The first must be set, and the rest count if they are. */
  const char *job_id[6];
  /* A variable that identifies the node. If it is set it replaces the host name, which a container
   * may change for each rank. */
  const char *node_id;
  /* The launcher runs one proxy process for each job and node, at the other end of PMI_FD. If its
   * pid can be read, that identifies the job and the node instead. */
  bool has_proxy;
  bool belongs_to_an_mpi;
  /* Asks that process for the local size. */
  int (*ask)(int connection, int process, int rank, int size);
} ru_launcher;

static void distrust(ru_launch *launch) {
  launch->local_rank = launch->local_size = -1;
}

/* LOCAL_RANK alone is too common a name. */
static bool torchrun_started_us(ru_env env) {
  return ru_env_value(env, "TORCHELASTIC_RUN_ID") && ru_env_value(env, "LOCAL_RANK");
}

/* A Flux instance that mpirun started drops the PMIx variables, and passes Open MPI's on. */
static bool open_mpi_started_us(ru_env env) {
  bool left_over = ru_env_value(env, "FLUX_TASK_LOCAL_ID") &&
                   (!ru_env_value(env, "PMIX_RANK") ||
                    ru_env_count(env, "PMIX_RANK") != ru_env_count(env, "OMPI_COMM_WORLD_RANK"));
  return ru_env_value(env, "OMPI_COMM_WORLD_LOCAL_RANK") && !left_over;
}

static bool is_on(ru_env env, const char *name) {
  return ru_span_is_one_of(ru_trim(ru_env_get(env, name)), "1,yes,true,on");
}

/* These make MPICH see other nodes than Hydra does. */
static void refine_hydra(ru_env env, ru_launch *launch) {
  if (ru_env_count(env, "MPIR_CVAR_NUM_CLIQUES") > 1 || is_on(env, "MPIR_CVAR_NOLOCAL") ||
      is_on(env, "MPIR_CVAR_ODD_EVEN_CLIQUES"))
    distrust(launch);
}

/* Each of a job's nodes has at least one task. */
static void refine_flux(ru_env env, ru_launch *launch) {
  int nodes = ru_env_count(env, "FLUX_JOB_NNODES");
  if (nodes > 0 && (nodes == 1 || nodes == launch->size))
    launch->local_size = launch->size / nodes;
}

static bool alps_started_us(ru_env env) {
  return ru_env_value(env, "ALPS_APP_PE") != NULL;
}

static bool contradicts(ru_env env, const char *name, const char *slurm_name) {
  return ru_env_value(env, name) && ru_env_value(env, slurm_name) &&
         ru_env_count(env, name) != ru_env_count(env, slurm_name);
}

/* A batch script and salloc's shell are tasks too, and all their children inherit local id 0. So
 * do the ranks of an unknown launcher, which are recognised by a rank that differs from Slurm's. */
static bool slurm_started_us(ru_env env) {
  bool special_step = ru_env_value(env, "SLURM_STEP_ID") && ru_env_count(env, "SLURM_STEP_ID") < 0;
  return ru_env_value(env, "SLURM_STEP_NUM_TASKS") && !special_step &&
         !contradicts(env, "PMIX_RANK", "SLURM_PROCID") &&
         !contradicts(env, "PMI_RANK", "SLURM_PROCID") &&
         !contradicts(env, "OMPI_COMM_WORLD_RANK", "SLURM_PROCID");
}

int ru_slurm_tasks_on_node(const char *list, int node) {
  ru_span item;
  while (node >= 0 && ru_next_item(&list, &item)) {
    const char *bracket = memchr(item.start, '(', item.length);
    size_t digits = bracket ? (size_t)(bracket - item.start) : item.length;
    int tasks = 0;
    int repeats = 1;
    if (!ru_parse_count((ru_span){item.start, digits}, &tasks))
      return -1;
    if (bracket &&
        (item.length < digits + 4 || bracket[1] != 'x' || item.start[item.length - 1] != ')' ||
         !ru_parse_count((ru_span){bracket + 2, item.length - digits - 3}, &repeats)))
      return -1;
    if (node < repeats)
      return tasks;
    node -= repeats;
  }
  return -1;
}

/* The node's list of ranks comes first, since heterogeneous steps offset the node id. */
static int slurm_local_size(ru_env env) {
  const char *ranks = ru_env_value(env, "SLURM_GTIDS");
  return ranks ? ru_count_items(ranks)
               : ru_slurm_tasks_on_node(ru_env_value(env, "SLURM_STEP_TASKS_PER_NODE"),
                                        ru_env_count(env, "SLURM_NODEID"));
}

/* `srun -n4 --pty bash` gives its terminal to task 0, and the other tasks end at once. A further
 * srun in that shell inherits SLURM_PTY_PORT, but its task 0 has no terminal, and leads the process
 * group of whatever it starts. */
static bool is_in_slurm_shell(ru_env env) {
  int task = ru_env_count(env, "SLURM_TASK_PID");
  return ru_env_value(env, "SLURM_PTY_PORT") && ru_env_count(env, "SLURM_PROCID") == 0 &&
         getpid() != task && (getpgrp() != task || isatty(STDIN_FILENO));
}

/* srun's own --gpus-per-task shows only in the step's binding, as in "gpu:per_task:2", and a node
 * with one task has none. That of salloc or sbatch has a variable, which may name a type: "a100:2".
 */
static int slurm_gpus_per_task(ru_env env, int local_size) {
  static const char rule[] = "gpu:per_task:";
  const char *binding = ru_env_value(env, "SLURMD_TRES_BIND");
  const char *count =
      ru_env_value(env, local_size == 1 ? "SLURM_GPUS_ON_NODE" : "SLURM_GPUS_PER_TASK");
  if (binding && strstr(binding, rule))
    count = strstr(binding, rule) + strlen(rule);
  else if (count && strchr(count, ':'))
    count = strrchr(count, ':') + 1;
  int gpus = 0;
  return count && ru_parse_count((ru_span){count, strspn(count, "0123456789")}, &gpus) ? gpus : 0;
}

static void refine_slurm(ru_env env, ru_launch *launch) {
  launch->is_srun = true;
  launch->is_interactive = is_in_slurm_shell(env);
  launch->local_size = slurm_local_size(env);
  launch->gpus_per_rank = slurm_gpus_per_task(env, launch->local_size);
}

/* On a Cray, srun sets the variables of PALS and of Cray's PMI beside its own. */
static void refine_cray(ru_env env, ru_launch *launch) {
  if (launch->local_size < 0)
    launch->local_size = ru_env_count(env, "PMI_LOCAL_SIZE");
  if (!slurm_started_us(env) || ru_env_count(env, "SLURM_LOCALID") != launch->local_rank ||
      contradicts(env, "PALS_RANKID", "SLURM_PROCID") ||
      launch->local_size != slurm_local_size(env))
    return;
  refine_slurm(env, launch);
  if (launch->rank < 0)
    launch->rank = ru_env_count(env, "SLURM_PROCID");
  if (launch->size < 0)
    launch->size = ru_env_count(env, "SLURM_STEP_NUM_TASKS");
}

/* One launcher may run inside another and inherit its variables, so the innermost come first. */
static const ru_launcher launchers[] = {
    {"torchrun", "LOCAL_RANK", "LOCAL_WORLD_SIZE", "RANK", "WORLD_SIZE", torchrun_started_us,
     .job_id = {"MASTER_PORT", "MASTER_ADDR", "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT"},
     .node_id = "GROUP_RANK"},
    /* Open MPI 4's namespaces differ in only 16 bits, so the server's address is added. */
    {"Open MPI's mpirun", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE",
     "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", open_mpi_started_us,
     .job_id = {"PMIX_NAMESPACE", "PMIX_SERVER_URI2", "PMIX_SERVER_URI4"},
     .node_id = "PMIX_SERVER_URI2", .belongs_to_an_mpi = true},
    /* mpirun_rsh gives no PMI_FD. Its process on each node listens at PMI_PORT. */
    {"MVAPICH2's launcher", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE",
     "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", .job_id = {"PMI_PORT"}, .node_id = "PMI_PORT",
     .has_proxy = true, .belongs_to_an_mpi = true},
    {"MVAPICH's launcher", "MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE",
     "MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_SIZE", .job_id = {"PMI_PORT"}, .node_id = "PMI_PORT",
     .has_proxy = true, .belongs_to_an_mpi = true},
    {"Hydra's mpiexec", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE",
     .refine = refine_hydra, .job_id = {"PMI_PORT"}, .node_id = "PMI_PORT", .has_proxy = true,
     .belongs_to_an_mpi = true},
    {"jsrun", "JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE", "JSM_NAMESPACE_RANK",
     "JSM_NAMESPACE_SIZE", .job_id = {"PMIX_NAMESPACE", "PMIX_SERVER_URI2", "LSB_JOBID"},
     .node_id = "PMIX_SERVER_URI2"},
    {"Flux", "FLUX_TASK_LOCAL_ID", .rank = "FLUX_TASK_RANK", .size = "FLUX_JOB_SIZE",
     .refine = refine_flux, .job_id = {"FLUX_JOB_ID", "FLUX_URI"}, .node_id = "FLUX_JOB_TMPDIR",
     .ask = ru_ask_flux_shell},
    {"Cray PALS", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PALS_RANKID", "PMI_SIZE",
     .refine = refine_cray, .job_id = {"PALS_APID"}, .node_id = "PALS_NODEID"},
    {"Cray PMI", "PMI_LOCAL_RANK", "PMI_LOCAL_SIZE", "PMI_RANK", "PMI_SIZE", .refine = refine_cray},
    {"aprun", .rank = "ALPS_APP_PE", .started_us = alps_started_us},
    {"srun", "SLURM_LOCALID", NULL, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", slurm_started_us,
     refine_slurm,
     .job_id = {"SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_RESTART_COUNT", "SLURM_CLUSTER_NAME"},
     .node_id = "SLURMD_NODENAME"},
};
static const ru_launcher *const srun = &launchers[RU_COUNT(launchers) - 1];

static int read_number(ru_env env, const char *name, ru_launch *launch) {
  int number = ru_env_count(env, name);
  ru_span value = ru_trim(ru_env_get(env, name));
  if (number < 0 && value.length > 0 && !launch->garbled[0])
    RU_FORMAT(launch->garbled, "%s is \"%.*s\", which is no rank or count", name, RU_QUOTE(value));
  return number;
}

static ru_launch read_row(ru_env env, const ru_launcher *row) {
  ru_launch launch = {.name = row->name, .belongs_to_an_mpi = row->belongs_to_an_mpi};
  launch.local_rank = read_number(env, row->local_rank, &launch);
  launch.local_size = read_number(env, row->local_size, &launch);
  launch.rank = read_number(env, row->rank, &launch);
  launch.size = read_number(env, row->size, &launch);
  if (row->refine)
    row->refine(env, &launch);
  if (!launch.garbled[0] && launch.local_size >= 0 && launch.local_rank >= launch.local_size)
    RU_FORMAT(launch.garbled, "%s is %d, but the node has %d ranks", row->local_rank,
              launch.local_rank, launch.local_size);
  /* An outer launcher's variables would be stale, so there is nothing to fall back on. */
  if (launch.garbled[0])
    distrust(&launch);
  if (launch.local_rank >= 0)
    RU_FORMAT(launch.variable, "%s", row->local_rank);
  return launch;
}

static ru_launch read_innermost(ru_env env) {
  for (int i = 0; i < RU_COUNT(launchers); i++) {
    const ru_launcher *row = &launchers[i];
    if (row->started_us ? !row->started_us(env) : !ru_env_value(env, row->local_rank))
      continue;
    ru_launch launch = read_row(env, row);
    launch.launcher = launch.is_srun && !ru_env_value(env, row->job_id[0]) ? srun : row;
    return launch;
  }
  return read_row(env, &(ru_launcher){.name = ""});
}

ru_launch ru_launch_read(ru_env env, const char *user_variable) {
  ru_launch known = read_innermost(env);
  if (!user_variable)
    return known;
  if (!ru_env_value(env, user_variable)) {
    /* A lone process on a login node needs no warning. */
    if (known.size > 1)
      RU_FORMAT(known.garbled, "%s, which RUNUP_LOCAL_RANK_VAR names, is not set", user_variable);
    return known;
  }
  ru_launcher row = {"the launcher", .local_rank = user_variable};
  ru_launch launch = read_row(env, &row);
  launch.rank = known.rank;
  launch.size = known.size;
  launch.is_interactive = known.is_interactive;
  launch.belongs_to_an_mpi = known.belongs_to_an_mpi;
  launch.gpus_per_rank = known.gpus_per_rank;
  return launch;
}

bool ru_launch_is_lone(ru_env env, const ru_launch *launch) {
  bool has_rank = ru_env_value(env, "PMI_RANK") || ru_env_value(env, "PMIX_RANK") ||
                  ru_env_value(env, "OMPI_COMM_WORLD_RANK");
  bool has_size_one =
      ru_env_count(env, "PMI_SIZE") == 1 || ru_env_count(env, "OMPI_COMM_WORLD_SIZE") == 1;
  return !launch->name[0] && (!has_rank || has_size_one);
}

/* 0 if there is none, or if it is outside this container. */
static int proxy_process(ru_env env) {
  struct ucred proxy = {0};
  socklen_t size = sizeof proxy;
  int connection = ru_env_count(env, "PMI_FD");
  bool known =
      connection >= 0 && getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &proxy, &size) == 0;
  return known ? proxy.pid : 0;
}

void ru_launch_ask_for_local_size(ru_env env, ru_launch *launch) {
  const ru_launcher *row = launch->launcher;
  if (!row || !row->ask || launch->local_rank < 0 || launch->local_size >= 0)
    return;
  int size = row->ask(ru_env_count(env, "PMI_FD"), proxy_process(env), launch->rank, launch->size);
  if (size > launch->local_rank)
    launch->local_size = size;
}

bool ru_launcher_shares_network(ru_env env) {
  char path[32];
  struct stat ours;
  struct stat theirs;
  RU_FORMAT(path, "/proc/%d/ns/net", proxy_process(env));
  return stat("/proc/self/ns/net", &ours) == 0 && stat(path, &theirs) == 0 &&
         ours.st_ino == theirs.st_ino;
}

/* Only the innermost launcher's id will do: two jobs in one allocation share an outer one's. */
uint64_t ru_meeting_key(ru_env env, const ru_launch *launch, const char *host) {
  const ru_launcher *row = launch->launcher;
  if (!row || launch->local_rank < 0 || launch->local_size < 1)
    return 0;
  uint64_t key = ru_hash(RU_HASH_START, row->name);
  int proxy = row->has_proxy ? proxy_process(env) : 0;
  if (proxy > 0) {
    char id[16];
    RU_FORMAT(id, "%d", proxy);
    return ru_hash(key, id) | 1;
  }
  key = ru_hash(key, ru_env_value(env, row->node_id) ? ru_env_value(env, row->node_id) : host);
  for (const char *const *name = row->job_id; *name; name++)
    key = ru_hash(key, ru_env_value(env, *name) ? ru_env_value(env, *name) : "");
  return ru_env_value(env, row->job_id[0]) ? key | 1 : 0;
}

uint64_t ru_sibling_key(const ru_launch *launch) {
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  uint64_t key = ru_meeting_key(ru_environ(), launch, host);
  pid_t parent = getppid();
  return key ? key : ru_hash_bytes(ru_hash(RU_HASH_START, host), &parent, sizeof parent);
}
