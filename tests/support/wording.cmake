# Patterns for runup's messages, where no id tells two cases apart.

# ---- Facts ----

# A message between two ranks names both, and a rank's message to itself names neither.
set(two_ranks "rank [0-9] to rank [0-9]")
set(eight_bytes " 8.[Bb]")
# A crash in a transfer names the transfer's size, and this one has no number.
set(crash_outside_transfers "error .device-mpi-crash.[^0-9\n]*\n")

# ---- Key terms ----
# A message that is reworded must keep its term, or the term must change here. Each one that a job
# rejects is expected by another, so that no REJECT stops working unnoticed.

set(device_buffers "device buffers")
set(host_buffers "host buffers")
set(falls_back "falls? back")
set(isolation "isolation")
set(one_at_a_time "at a time")
set(many_at_once "at once")
set(avoid_the_operation "operation")
set(avoid_the_memory "kind of memory")
set(hooks_remedy "GPU-aware")
set(in_allocator "allocator")
set(copy_failed "copy")
set(pool_memory "pool")
set(legacy_stream "legacy")

# Why a device cannot be used, or a rank cannot be placed.
set(none_is_visible "visible")
set(driver_is_missing "installed")
set(driver_is_a_stub "stub")
set(join_the_group "group")
set(withheld_by_cgroup "control group")
set(ask_the_scheduler "scheduler")
set(compute_mode_forbids "prohibited")
set(exclusive_mode "exclusive")
set(without_mps "mps-control -d")
set(with_mps "overlap")
set(mps_in_doubt "get_server_list")
set(whole_card "card")
set(too_few_cpus "too few")
set(outside_communicator "communicator")

# Input that is refused.
set(list_is_empty "empty")
set(mask_is_not_hex "hexadecimal")
set(mask_has_no_cpu "no CPU")
set(too_many_tags "million")

# Sick nodes.
set(both_links "neighbours")
set(check_the_link "cable")
set(check_every_node " all ")
set(odd_traits "memory, libraries")
set(mixed_causes "other causes")
set(lower_bound "at least")

# The kinds of call that are staged.
set(every_call "every call")
set(point_to_point "point-to-point")
set(nonblocking_reductions "nonblocking reductions")

# Doctor's first line, and its map.
set(fit "Fit to run")
set(fit_with_staging "${fit}[^\n]*only with host buffers or staging")
set(fit_in_part "${fit}[^\n]*some device transfers fail")
set(was_not_tried "not tried")
set(unfit "Not fit to run")
set(like_nodes "more with this layout")

# What triage says became of a job.
set(job_works "buffers work")
set(job_fails "buffers fail")
set(job_dies " dies")
set(job_hangs " hangs")
set(job_ends_badly " ends")
set(job_lacks_memory "allocat")
set(launcher_fails "launcher line")
