! Every answer that Fortran gets must be the one that C gets.
program queries
  use, intrinsic :: iso_c_binding
  use runup
  implicit none
  interface
    integer(c_int) function differs_in_c(text) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
    end function
  end interface
  type(runup_info), save :: info

  call compare()
  if (runup_has(RUNUP_CAP_MPI)) error stop 'a capability before init'
  if (runup_init() /= RUNUP_OK) error stop 'init'
  call compare()
  if (size(info%steps) == 0) error stop 'no steps'
  if (runup_has(RUNUP_CAP_DEVICE) .neqv. info%self%device%index >= 0) error stop 'device'
  if (runup_bind_thread() /= RUNUP_OK) error stop 'bind_thread'
  if (runup_check(check_ops=RUNUP_OPS_P2P) /= RUNUP_OK) error stop 'check'
  if (runup_report(RUNUP_REPORT_SUMMARY) /= RUNUP_OK) error stop 'report'
  call compare()
  if (runup_finalize() /= RUNUP_OK) error stop 'finalize'
  if (runup_check() /= RUNUP_ERR_STATE) error stop 'check after finalize'
  if (len(runup_last_error()) == 0) error stop 'no message'
  call compare()

contains

  subroutine compare()
    character(*), parameter :: fields = '(*(g0,"|"))'
    character(8000) :: line
    character(:), allocatable :: text
    integer :: i
    info = runup_query()
    write (line, fields) merge(1, 0, info%started), info%version, info%backend, info%compiler, &
      info%gpu_runtime, info%kokkos_version, info%mpi_library, info%mpi_version, &
      info%thread_level, info%thread_level_name, info%order, info%order_name, info%size, &
      info%node_count, info%claim, info%claim_name, info%device_mpi, info%device_mpi_name, &
      info%device_mpi_reason, runup_last_error(), &
      runup_verdict_of(RUNUP_MEMORY_PLAIN, RUNUP_OP_P2P, RUNUP_ROUTE_ON_NODE)
    text = trim(line)
    associate (self => info%self, gpu => info%self%device)
      write (line, fields) self%rank, self%local_rank, self%local_size, self%node, self%host, &
        self%cpus, self%local_rank_source, self%binding, merge(1, 0, self%bound_before_mpi), &
        gpu%index, gpu%count, gpu%name, gpu%uuid, gpu%pci, gpu%architecture, gpu%major, &
        gpu%minor, gpu%memory_bytes, gpu%ranks, gpu%numa, gpu%xnack, self%planning, self%numa, &
        self%cores, self%network_card, merge(1, 0, self%far), self%memory_domains, &
        self%card_variables, (self%devices(i)%index, self%devices(i)%pci, i = 1, size(self%devices))
    end associate
    text = text//trim(line)
    do i = 1, size(info%findings)
      associate (finding => info%findings(i))
        write (line, fields) finding%id, finding%severity, finding%severity_name, finding%step, &
          finding%ranks, finding%rank_count, finding%host, finding%seen, finding%remedy
      end associate
      text = text//trim(line)
    end do
    do i = 1, size(info%steps)
      write (line, fields) info%steps(i)%name, int(info%steps(i)%seconds*1d6)
      text = text//trim(line)
    end do
    if (differs_in_c(text//c_null_char) /= 0) error stop 'Fortran and C disagree'
  end subroutine
end program
