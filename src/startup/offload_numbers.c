/* The number by which Kokkos and OpenMP know the rank's device, where it is not the runtime's. */
#include "startup/steps.h"

#include "runtime/kokkos.h"

#include <stdlib.h>
#include <string.h>

static ru_device *own_device(ru_job *job) {
  return &job->devices.at[job->placement.binding.ordinal];
}

static bool shares_card(ru_job *job) {
  const ru_device *own = own_device(job);
  for (int i = 0; i < job->node.comm.size; i++) {
    const ru_local_rank_info *other = &job->placement.survey.ranks[i];
    if (other->ordinal >= 0 && other->identity != own->identity &&
        strcmp(other->pci, own->pci) == 0)
      return true;
  }
  return false;
}

void ru_warn_if_not_given_own_device(ru_job *job, const char *runtime) {
  const ru_device *own = own_device(job);
  const char *remedy = ru_backend->advice[RU_ADVICE_GIVE_TILES];
  if (own->offload_index < 0)
    ru_raise(&job->findings, RU_OFFLOAD_MISMATCH, RUNUP_SEVERITY_WARNING, remedy,
             "runup cannot be sure which of %s's devices is the rank's, so it gives %s none. Ranks "
             "may then share one.",
             runtime, runtime);
  else if (own->offload_has_card && shares_card(job))
    ru_raise(
        &job->findings, RU_OFFLOAD_MISMATCH, RUNUP_SEVERITY_WARNING, remedy,
        "%s sees whole cards and not their tiles. It gets the rank's card, which it shares with "
        "another rank.",
        runtime);
}

static void look_up_in_kokkos(ru_devices *devices) {
  for (ru_device *each = devices->at; each < devices->at + devices->count; each++) {
    each->offload_index = ru_kokkos.number_of(each->uuid);
    each->offload_has_card = each->offload_index < 0 && each->card_uuid[0];
    if (each->offload_has_card)
      each->offload_index = ru_kokkos.number_of(each->card_uuid);
  }
}

/* Ranks that share a card should each have a tile, unless the user has counted Kokkos's devices.
 * The selector is read once, when the devices are first listed, so it can be put back at once. */
void ru_number_devices_as_kokkos_does(ru_job *job) {
  const ru_vendor_tiles *tiles = ru_backend->tiles;
  bool wants_tile = own_device(job)->offload_has_card && shares_card(job) &&
                    !job->request.map_is_kokkos_id && job->request.allowed.count == 0;
  const char *for_tiles = wants_tile ? tiles->selector_for_all(ru_environ()) : NULL;
  const char *present = getenv(tiles->selector);
  char *before = present ? strdup(present) : NULL;
  if (for_tiles)
    setenv(tiles->selector, for_tiles, 1);
  ru_note_call(RU_CALLEE_LIBRARY, "Kokkos's list of devices");
  look_up_in_kokkos(&job->devices);
  if (for_tiles && before)
    setenv(tiles->selector, before, 1);
  else if (for_tiles)
    unsetenv(tiles->selector);
  free(before);
}
