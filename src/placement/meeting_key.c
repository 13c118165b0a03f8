#include "placement/meeting_key.h"

#include "util/host.h"
#include "util/text.h"

#include <sys/socket.h>

/* An outer launcher's variables will not do: two jobs in one allocation share them. */
static const struct {
  ru_launcher launcher;
  const char *needed;     /* without it there is no key; NULL: the process behind PMI_FD */
  const char *further[5]; /* added if set */
} rows[] = {
    {RU_LAUNCHER_TORCHRUN,
     "MASTER_PORT",
     {"MASTER_ADDR", "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT"}},
    /* Open MPI 4's namespace has only 16 bits that differ; the server's address has a port. */
    {RU_LAUNCHER_OPEN_MPI, "PMIX_NAMESPACE", {"PMIX_SERVER_URI2", "PMIX_SERVER_URI4"}},
    {RU_LAUNCHER_JSRUN, "PMIX_NAMESPACE", {"PMIX_SERVER_URI2", "LSB_JOBID"}},
    {RU_LAUNCHER_HYDRA, NULL, {0}},
    {RU_LAUNCHER_HYDRA, "PMI_PORT", {0}},
    {RU_LAUNCHER_MVAPICH2, NULL, {0}},
    {RU_LAUNCHER_MVAPICH, NULL, {0}},
    {RU_LAUNCHER_PALS, "PALS_APID", {0}},
    {RU_LAUNCHER_SLURM,
     "SLURM_STEP_ID",
     {"SLURM_JOB_ID", "SLURM_RESTART_COUNT", "SLURM_CLUSTER_NAME", "SLURMD_NODENAME"}},
};

/* Hydra has no job id, but one proxy for each job and node. */
static bool name_proxy(ru_env env, char name[16]) {
  struct ucred proxy = {0};
  socklen_t size = sizeof proxy;
  int connection = ru_env_count(env, "PMI_FD");
  if (connection < 0 || getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
    return false;
  ru_format(name, 16, "%d", (int)proxy.pid);
  return proxy.pid > 0; /* 0 is a process outside this container */
}

uint64_t ru_meeting_key(ru_env env, const ru_launch *launch, const char *host) {
  if (launch->local_rank < 0 || launch->local_size < 1)
    return 0;
  for (int i = 0; i < RU_COUNT(rows); i++) {
    char proxy[16];
    if (rows[i].launcher != launch->launcher ||
        !(rows[i].needed ? ru_env_value(env, rows[i].needed) != NULL : name_proxy(env, proxy)))
      continue;
    uint64_t key = ru_hash(ru_hash(RU_HASH_START, host), launch->name);
    key = ru_hash(key, rows[i].needed ? ru_env_value(env, rows[i].needed) : proxy);
    for (const char *const *name = rows[i].further; *name; name++)
      key = ru_hash(key, ru_env_value(env, *name) ? ru_env_value(env, *name) : "");
    return key | 1;
  }
  return 0;
}
