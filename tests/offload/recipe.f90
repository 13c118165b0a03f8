! The Fortran recipe of docs/frameworks.md. Each rank expects the device of its own number.
program recipe
  use, intrinsic :: iso_c_binding
  use openacc
  use runup
  implicit none
  interface
    integer(c_int) function sim_device_of(pointer) bind(c)
      import :: c_int, c_ptr
      type(c_ptr), value :: pointer
    end function
    integer(c_int) function sim_context_count() bind(c)
      import :: c_int
    end function
  end interface
  type(runup_info) :: info
  real, target :: field(100)
  integer :: status, device
  logical :: direct

  if (runup_init() /= RUNUP_OK) then
    status = runup_finalize()
    error stop
  end if
  field = 1
  !$acc enter data copyin(field)
  direct = runup_has(RUNUP_CAP_DEVICE_MPI)
  !$acc host_data use_device(field) if(direct)
  device = sim_device_of(c_loc(field))
  !$acc end host_data

  info = runup_query()
  if (device /= info%self%rank) error stop 'the field is not on the rank''s device'
  if (acc_get_device_num(acc_device_nvidia) /= device) error stop 'OpenACC is on another device'
  if (sim_context_count() /= 1) error stop 'more than one context'
  if (runup_finalize() /= RUNUP_OK) error stop 'runup did not end'
end program
