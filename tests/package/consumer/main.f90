program consumer
  use runup
  implicit none
  type(runup_info) :: info
  integer :: status

  status = runup_init()
  if (status /= RUNUP_OK) print '(a)', runup_last_error()
  info = runup_query()
  print '(*(g0))', 'rank ', info%self%rank, ' of ', info%size, ' on ', info%backend, ' device ', &
    info%self%device%index
  if (runup_finalize() /= RUNUP_OK .or. status /= RUNUP_OK) error stop
end program
