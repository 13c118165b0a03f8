#include "check/config.h"

#include <sys/param.h>

static runup_claim weaker_claim(runup_claim first, runup_claim second) {
  return first == RUNUP_CLAIM_NO || second == RUNUP_CLAIM_YES ? first : second;
}

void ru_merge_configs(const void *lower, void *higher, size_t bytes) {
  (void)bytes;
  const ru_check_config *other = lower;
  ru_check_config *config = higher;
  config->ops |= other->ops;
  config->staging_ops &= other->staging_ops;
  config->first_salt = MAX(other->first_salt, config->first_salt);
  config->claim = weaker_claim(other->claim, config->claim);
  config->likely = weaker_claim(other->likely, config->likely);
  config->pool = MIN(other->pool, config->pool);
  config->deep = config->deep && other->deep;
  config->waive_self = config->waive_self && other->waive_self;
  config->has_allocator = config->has_allocator || other->has_allocator;
  config->peers_hidden = config->peers_hidden || other->peers_hidden;
  config->ready = config->ready && other->ready;
}

static unsigned ops_wanted(const ru_check_input *in, const ru_check_request *request) {
  if (in->settings->check_ops_from_environment || (!request->ops && !request->deep))
    return in->settings->options.check_ops;
  return request->ops ? request->ops | RUNUP_OPS_P2P : RU_ALL_OPS;
}

/* A trial can kill a job, so by default there are only those of what programs commonly send. */
static unsigned staging_ops_wanted(const ru_check_input *in) {
  const ru_settings *settings = in->settings;
  if (!in->stages)
    return 0;
  if (settings->hook_is_off)
    return RUNUP_OPS_P2P;
  return settings->check_ops_from_environment
             ? settings->options.check_ops & ~(unsigned)RUNUP_OPS_ONE_SIDED
             : RUNUP_OPS_P2P | RUNUP_OPS_COLLECTIVES;
}

static runup_pool_check pool_check_wanted(const ru_check_input *in) {
  const runup_options *options = &in->settings->options;
  if (!ru_backend->takes_decoy || options->decoy == RUNUP_DECOY_OFF)
    return RUNUP_POOL_OFF;
  /* Cray MPICH is known to abort when it asks for the IPC handle of pool memory. */
  if (in->mpi->family == RU_MPI_CRAY && options->check_pool == RUNUP_POOL_ALL_ROUTES)
    return RUNUP_POOL_SELF;
  return options->check_pool;
}

ru_check_config ru_check_config_of(const ru_check_input *in, const ru_check_request *request) {
  return (ru_check_config){.ops = ops_wanted(in, request),
                           .staging_ops = staging_ops_wanted(in),
                           .claim = ru_mpi_claim(in->mpi, ru_backend),
                           .pool = pool_check_wanted(in),
                           .deep = request->deep,
                           .peers_hidden = in->peers_hidden,
                           .waive_self =
                               in->settings->options.waive_self && in->gpu_ranks.size > 1};
}
