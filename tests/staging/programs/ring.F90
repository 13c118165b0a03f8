! The same in Fortran, with a reduction in place and a callback. USE_MPI_F08 selects the binding.
module in_a_callback
  use, intrinsic :: iso_c_binding
#ifdef USE_MPI_F08
  use mpi_f08
#define HANDLE(kind) type(kind)
#else
  use mpi
#define HANDLE(kind) integer
#endif
  implicit none
  integer, parameter :: n = 5000
  integer(c_int), pointer, contiguous, asynchronous :: on_device(:, :)
contains
  subroutine sum_in_handler(comm, code)
    HANDLE(MPI_Comm) :: comm
    integer :: code, error
    if (code == MPI_SUCCESS) return
    call MPI_Allreduce(MPI_IN_PLACE, on_device(1, 1), n, MPI_INTEGER, MPI_SUM, comm, error)
  end subroutine
end module

program ring
  use in_a_callback
  implicit none
  interface
    integer(c_int) function gpu_malloc(memory, bytes) bind(c, name=GPU_MALLOC)
      import
      type(c_ptr) :: memory
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function gpu_memcpy(to, from, bytes, kind) bind(c, name=GPU_MEMCPY)
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: kind
    end function
  end interface
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Errhandler) :: handler
  integer, parameter :: any_direction = 4
  integer(c_size_t), parameter :: bytes = 2 * n * 4
  integer(c_int), target :: on_host(n, 2)
  type(c_ptr) :: memory
  integer :: rank, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (gpu_malloc(memory, bytes) /= 0) error stop 'no device memory'
  call c_f_pointer(memory, on_device, [n, 2])
  on_host = rank
  error = gpu_memcpy(memory, c_loc(on_host), bytes, any_direction)
  call MPI_Irecv(on_device(1, 2), n, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
  call MPI_Isend(on_device(1, 1), n, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, on_device(1, 1), n, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Comm_create_errhandler(sum_in_handler, handler, error)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, error)
  call MPI_Errhandler_free(handler, error)
  call MPI_Send(rank, 1, MPI_INTEGER, 99, 0, MPI_COMM_WORLD, error) ! there is no such rank
  error = gpu_memcpy(c_loc(on_host), memory, bytes, any_direction)
  if (any(on_host(:, 1) /= 2) .or. any(on_host(:, 2) /= 1 - rank)) error stop 'wrong numbers'
  print '("rank ", i0, " got ", i0)', rank, on_host(n, 2)
  call MPI_Finalize(error)
end program
