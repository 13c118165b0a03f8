! Gives every option a value of its own; options_in_c.c receives them in place of the library.
program options
  use runup
  implicit none
  character(20) :: padded = '3,2'
  type(runup_options) :: chosen

  chosen = runup_options(gpu=1, sharing=2, order=3, thread_level=4, device_mpi=5, check_ops=6, &
                         decoy=7, report=8, trace=9, required_thread_level=10, kokkos=11, &
                         cpu_bind=12, check_pool=13, meeting=14, exits_if_slow=.true., &
                         needs_host_access=.true., architectures='sm_80', &
                         devices_per_rank=15, memory_bind=16, nic_bind=17, &
                         timeout=1.5, falls_back=.true., local_rank_var='MY_RANK', remedy='')
  chosen%device_map = padded
  if (runup_init(options=chosen) /= RUNUP_OK) error stop 'the options did not arrive'
  if (runup_init(chosen) /= RUNUP_OK) error stop 'the second call differs'
  deallocate (chosen%device_map, chosen%local_rank_var, chosen%remedy, chosen%architectures)
end program
