# The jobs of other topics that need what Level Zero does not have.
set(RUNUP_TEST_LEFT_OUT "")
if(NOT RUNUP_DEVICE STREQUAL "level-zero")
  return()
endif()

set(RUNUP_TEST_LEFT_OUT
  # A current device, or a context that shows which device the program has used.
  guest.mends-faults-at-every-start hook.late-mask.names-the-same-device
  intel-mpi.offload-on placement.audit.moved-rank-is-not-bound-before-mpi
  placement.small.by-program placement.small.in-use-already
  startup.adopt.moved-by-framework startup.adopt.programs-devices
  startup.keeps-every-choice startup.keeps-programs-device startup.order.cuda-11-context
  startup.order.mpi-leaves-device-0 startup.order.mpi-leaves-device-0.unchecked

  # A mask that puts devices in another order, or that is known to hide them all.
  exec.keep-peers exec.nearest-device exec.own-device-only exec.several.keep-peers
  exec.several.own-only exec.several.shared-without-meeting
  meeting.sharing-without-it-is-explained placement.device-file.and-a-mask placement.mask-hides-all

  # A decoy.
  doctor.bad-link.host-copy staging.plan.direct staging.plan.one-kind-fails staging.start.behind-mpi
  triage.few-jobs triage.no-cure triage.remedy-does-not-help triage.remedy-tries-nothing

  # Pool memory.
  check.allocator.pool check.allocator.slice-in-runup-check check.doctor-deep

  # Copies that are still under way when their call returns.
  check.delayed-copies staging.earlier-copies

  # The amount of free memory, rules for architectures, and the error codes of the other runtimes.
  doctor.causes-stay-apart placement.architecture.optional-gpu placement.architecture.wrong
  placement.busy.leftover-beside-sharers placement.busy.leftover.gpu-first
  placement.busy.leftover.mpi-first

  # A crash message ahead of the program's handler, for a fault on a closed page.
  check.guest.previous-handler)
