#include "check/terms.h"

static runup_claim weaker_claim(runup_claim first, runup_claim second) {
  return first == RUNUP_CLAIM_NO || second == RUNUP_CLAIM_YES ? first : second;
}

void ru_merge_terms(const void *lower, void *higher, size_t bytes) {
  (void)bytes;
  const ru_terms *other = lower;
  ru_terms *terms = higher;
  terms->ops |= other->ops;
  terms->claim = weaker_claim(other->claim, terms->claim);
  terms->likely = weaker_claim(other->likely, terms->likely);
  terms->pool = other->pool < terms->pool ? other->pool : terms->pool;
  terms->deep = terms->deep && other->deep;
  terms->waive_self = terms->waive_self && other->waive_self;
  terms->has_allocator = terms->has_allocator || other->has_allocator;
  terms->peers_hidden = terms->peers_hidden || other->peers_hidden;
  terms->ready = terms->ready && other->ready;
}

static unsigned ops_wanted(const ru_job *job, const ru_check_request *request) {
  if (job->settings.check_ops_are_operators || (!request->ops && !request->deep))
    return job->settings.options.check_ops;
  return request->ops ? request->ops | RUNUP_OPS_P2P : RU_ALL_OPS;
}

static runup_pool_check pool_check_wanted(const ru_job *job) {
  const runup_options *options = &job->settings.options;
  if (!ru_backend.takes_decoy || options->decoy == RUNUP_DECOY_OFF)
    return RUNUP_POOL_OFF;
  /* Cray MPICH is known to abort when it asks for the IPC handle of pool memory. */
  if (job->mpi.family == RU_MPI_CRAY && options->check_pool == RUNUP_POOL_ALL_ROUTES)
    return RUNUP_POOL_SELF;
  return options->check_pool;
}

ru_terms ru_terms_of(const ru_job *job, const ru_check_request *request) {
  return (ru_terms){.ops = ops_wanted(job, request),
                    .claim = ru_mpi_claim(&job->mpi, ru_backend.vendor),
                    .pool = pool_check_wanted(job),
                    .deep = request->deep,
                    .peers_hidden = job->binding.peers_hidden,
                    .waive_self = job->settings.options.waive_self != 0};
}
