! The same in Fortran, with the binding that MPIF_H, USE_MPI or USE_MPI_F08 selects.
program unchanged
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
  interface
    integer(c_int) function sim_current_device() bind(c)
      use, intrinsic :: iso_c_binding, only: c_int
    end function
  end interface
  integer :: rank, ranks, level, error
  character(8) :: id

  if (command_argument_count() > 0) then
    call MPI_Init_thread(MPI_THREAD_SERIALIZED, level, error)
    if (level /= MPI_THREAD_SERIALIZED) error stop 'wrong thread level'
  else
    call MPI_Init(error)
  end if
  if (error /= MPI_SUCCESS) error stop 'MPI did not start'
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  ! MPI_IN_PLACE is known only to a binding whose own start-up has run.
  ranks = 1
  call MPI_Allreduce(MPI_IN_PLACE, ranks, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call get_environment_variable('KOKKOS_DEVICE_ID', id)
  print '("rank ", i0, " of ", i0, ": device ", i0, ", KOKKOS_DEVICE_ID ", a)', &
    rank, ranks, sim_current_device(), trim(id)
  call MPI_Finalize(error)
end program
