! One program for both of MPI's modules, on 3 ranks of one node.
program communicators
#ifdef USE_mpi_f08
  use mpi_f08
#define COMMUNICATOR type(MPI_Comm)
#else
  use mpi
#define COMMUNICATOR integer
#endif
  use runup
  implicit none
  COMMUNICATOR :: part, node
  character(20) :: name
  integer :: rank, error
  logical :: ended

  call get_command_argument(1, name)
  node = MPI_COMM_NULL
  if (runup_node_comm(node) /= RUNUP_ERR_STATE) error stop 'a communicator before init'

  select case (name)
  case ('world')
    if (runup_init(comm=MPI_COMM_WORLD) /= RUNUP_OK) error stop 'init'
    call expect_node_of(3)
    if (runup_finalize() /= RUNUP_OK) error stop 'finalize'
  case ('split')
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), 0, part, error)
    if (runup_init(part, runup_options(report=RUNUP_REPORT_OFF)) /= RUNUP_OK) error stop 'init'
    call expect_node_of(merge(1, 2, rank == 1))
    if (runup_finalize() /= RUNUP_OK) error stop 'finalize'
    call MPI_Finalize(error)
  case ('too-early')
    if (runup_init(MPI_COMM_SELF) /= RUNUP_ERR_STATE) error stop 'MPI_COMM_SELF was accepted'
    if (index(runup_last_error(), 'MPI_COMM_WORLD') == 0) error stop 'no reason'
    if (runup_finalize() /= RUNUP_OK) error stop 'finalize'
    call MPI_Init(error)
    call MPI_Finalize(error)
  end select
  call MPI_Finalized(ended, error)
  if (.not. ended) error stop 'MPI still runs'

contains

  ! MPI_IN_PLACE works only if MPI's Fortran side is set up, although C started it.
  subroutine expect_node_of(ranks)
    integer, intent(in) :: ranks
    integer :: total(1)
    total = 1
    if (runup_node_comm(node) /= RUNUP_OK) error stop 'no node communicator'
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, node, error)
    if (total(1) /= ranks) error stop 'the node has other ranks'
  end subroutine
end program
