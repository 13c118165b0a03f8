/* The part of the audit that concerns refused, unused and idle devices, and stray contexts. */
#include "placement/audit/audit.h"

#include "placement/steps.h"
#include "vendor/masks.h"

/* Only now, with the other ranks' devices known, can a clash within the job be told from a process
 * outside it. */
static void explain_refusal(const ru_placement *placement, const ru_placement_input *in) {
  int ordinal = placement->refusal.ordinal;
  const ru_device *device = &in->devices->at[ordinal];
  ru_rank_set ranks = ru_ranks_on_device(&placement->survey, in->node, device);
  char what[RU_SENTENCES_SIZE / 2];
  RU_FORMAT(what, "Device %d (%s) ", ordinal, device->pci);
  const char *remedy = NULL;
  if (placement->refusal.error.fault != RU_FAULT_UNAVAILABLE || device->mode == RU_MODE_SHARED) {
    RU_APPEND(what, "cannot be used");
  } else if (device->mode == RU_MODE_PROHIBITED) {
    RU_APPEND(what, "is in prohibited mode, and admits no process");
    remedy = "Use another device, or ask the administrator to change its compute mode.";
  } else if (ranks.count > 1) {
    RU_APPEND(what, "is in exclusive-process mode, and ranks %s of this job all want it",
              ru_rank_set_to_text(&ranks).text);
    remedy = ru_backend->advice[RU_ADVICE_SHARE_EXCLUSIVE_DEVICE];
  } else {
    RU_APPEND(what, "is in exclusive-process mode, and held by a process outside this job");
    remedy = ru_backend->advice[RU_ADVICE_FIND_DEVICE_OWNER];
  }
  ru_raise_device_error(in->devices, in->findings, RU_DEVICE_UNAVAILABLE, what,
                        &placement->refusal.error, remedy);
}

static bool is_small_and_unused(const ru_placement *placement, const ru_placement_input *in,
                                int ordinal) {
  return in->devices->at[ordinal].is_small && ru_count_users(placement, in, ordinal) == 0;
}

/* A tile that is left out to give each rank a card, or by the user's selector, is not unfit. */
static bool is_unfit(const ru_devices *devices, int ordinal) {
  if (ru_place_of(ordinal, devices->usable.at, devices->usable.count) >= 0)
    return false;
  return devices->at[ordinal].is_desktop_apu || devices->at[ordinal].mode == RU_MODE_PROHIBITED;
}

static void suggest_mask(const ru_placement *placement, const ru_placement_input *in, char *remedy,
                         size_t capacity) {
  char masks[RU_SENTENCES_SIZE / 2] = "";
  if (ru_append_masks(ru_backend, ru_environ(), masks, sizeof masks)) {
    ru_format(remedy, capacity, "Take it out of%s.", masks);
    return;
  }
  ru_format(remedy, capacity,
            "Hide it from MPI and other libraries too: %s=", ru_backend->masks[0]);
  for (int ordinal = 0, listed = 0; ordinal < in->devices->count; ordinal++) {
    if (is_unfit(in->devices, ordinal) || is_small_and_unused(placement, in, ordinal))
      continue;
    const char *path = in->devices->at[ordinal].path;
    const char *comma = listed++ ? "," : "";
    if (path[0])
      ru_append(remedy, capacity, "%s%s", comma, path);
    else
      ru_append(remedy, capacity, "%s%d", comma, ordinal);
  }
}

/* NULL if the device is not passed over. A small one is mentioned only if "local rank modulo
 * count" would have taken it. */
static const char *why_passed_over(const ru_placement *placement, const ru_placement_input *in,
                                   int ordinal) {
  if (ru_device_list_has(&placement->chosen, ordinal))
    return NULL;
  if (is_unfit(in->devices, ordinal))
    return in->devices->at[ordinal].is_desktop_apu
               ? "is the processor's integrated GPU, which can hang a job of several ranks"
               : "is in prohibited mode";
  ru_binding_method method = placement->binding.method;
  if ((method == RU_BY_LOCAL_RANK || method == RU_BY_PLAN) &&
      ordinal < in->node->comm.size * ru_devices_wanted(in) && !ru_node_may_have_other_ranks(in) &&
      is_small_and_unused(placement, in, ordinal))
    return "has far less memory than the others";
  return NULL;
}

static void note_passed_over(const ru_placement *placement, const ru_placement_input *in) {
  for (int ordinal = 0; in->request->allowed.count == 0 && ordinal < in->devices->count;
       ordinal++) {
    const ru_device *device = &in->devices->at[ordinal];
    const char *why = why_passed_over(placement, in, ordinal);
    if (!why)
      continue;
    char remedy[RU_SENTENCES_SIZE];
    suggest_mask(placement, in, remedy, sizeof remedy);
    ru_raise(in->findings, RU_DEVICE_PASSED_OVER, RUNUP_SEVERITY_NOTE, remedy,
             "Device %d (%s, %s) is passed over: it %s.", ordinal, device->name,
             device->architecture, why);
    return;
  }
}

/* A small job on a large node is healthy, so this is told only to those who ask for a report. */
static void note_idle(const ru_placement *placement, const ru_placement_input *in) {
  if (in->settings->options.report < RUNUP_REPORT_SUMMARY || ru_node_has_other_ranks(in))
    return;
  const ru_ordinals *usable = &in->devices->usable;
  char idle[RU_SENTENCES_SIZE / 4] = "";
  int count = 0;
  for (int i = 0; i < usable->count; i++)
    if (usable->at[i] < in->devices->count && !in->devices->at[usable->at[i]].is_small &&
        ru_count_users(placement, in, usable->at[i]) == 0)
      RU_APPEND(idle, "%s%d", count++ ? "," : "", usable->at[i]);
  if (count > 0)
    ru_raise(
        in->findings, RU_DEVICE_IDLE, RUNUP_SEVERITY_NOTE,
        in->node->comm.size * ru_devices_wanted(in) < usable->count
            ? "Start one rank for each GPU, raise RUNUP_DEVICES_PER_RANK, or ask for fewer GPUs."
            : "Let runup choose the devices, with all of them visible to each rank.",
        "No rank uses device%s %s, of the %d that this rank may use.", count == 1 ? "" : "s", idle,
        usable->count);
}

static void warn_of_stray_contexts(const ru_placement *placement, const ru_placement_input *in) {
  char strays[RU_SENTENCES_SIZE / 4] = "";
  int count = 0;
  for (int ordinal = 0; ordinal < in->devices->count; ordinal++)
    if (!ru_device_list_has(&placement->chosen, ordinal) && !in->devices->had_context[ordinal] &&
        ru_device_has_context(ordinal))
      RU_APPEND(strays, "%s%d", count++ ? "," : "", ordinal);
  if (count > 0)
    ru_raise(in->findings, RU_STRAY_CONTEXT, RUNUP_SEVERITY_WARNING,
             placement->binding.before_mpi
                 ? "Show each rank only its own device, which can slow transfers between GPUs, or "
                   "turn off MPI's GPU support."
                 : "Bind before MPI_Init: use RUNUP_ORDER=gpu-first, with a known launcher.",
             "MPI_Init made a context on device%s %s, but the rank uses device %d. Such a context "
             "takes memory, and locks a GPU that is in exclusive mode.",
             count == 1 ? "" : "s", strays, placement->binding.ordinal);
}

static void warn_without_xnack(const ru_placement *placement, const ru_placement_input *in,
                               const ru_device *device) {
  if (in->settings->options.needs_host_access && ru_span_is(ru_trim(device->xnack), "off"))
    ru_raise(in->findings, RU_XNACK_OFF, RUNUP_SEVERITY_WARNING,
             ru_backend->advice[RU_ADVICE_ENABLE_XNACK],
             "The program's kernels use ordinary host memory, but XNACK is off on device %d (%s).",
             placement->binding.ordinal, device->architecture);
}

void ru_audit_device_count(const ru_placement *placement, const ru_placement_input *in) {
  int count = placement->chosen.count;
  if (count >= ru_devices_wanted(in))
    return;
  char why[RU_SENTENCES_SIZE / 2] = "it may use no more";
  char masks[RU_SENTENCES_SIZE / 4] = "";
  bool by_map = placement->binding.method == RU_BY_MAP && !in->request->map_is_kokkos_id &&
                count < in->devices->count;
  if (by_map)
    RU_FORMAT(why, "%s names no more for it", in->request->map_source);
  else if (ru_append_masks(ru_backend, ru_environ(), masks, sizeof masks))
    RU_APPEND(why, " under%s", masks);
  ru_raise(in->findings, RU_TOO_FEW_DEVICES, RUNUP_SEVERITY_WARNING,
           by_map ? "List that many different devices for each local rank, one rank after another."
                  : "Ask the launcher for more GPUs, or lower RUNUP_DEVICES_PER_RANK.",
           "The rank asks for %d devices and has %d, because %s.", ru_devices_wanted(in), count,
           why);
}

void ru_audit_devices(const ru_placement *placement, const ru_placement_input *in) {
  if (placement->refusal.ordinal >= 0)
    explain_refusal(placement, in);
  if (!ru_bound_device(placement, in))
    return;
  ru_audit_device_count(placement, in);
  note_passed_over(placement, in);
  note_idle(placement, in);
  warn_of_stray_contexts(placement, in);
  warn_without_xnack(placement, in, ru_bound_device(placement, in));
}
