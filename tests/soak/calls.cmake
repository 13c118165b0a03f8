# The calls that fault_injection.c intercepts, each with the macro there that does it. This file
# writes calls.inc, and puts the linker's options in `wraps`.
set(calls "")
set(wraps "")
macro(intercept how details)
  foreach(name ${ARGN})
    string(APPEND calls "${how}(${name}, ${details})\n")
    list(APPEND wraps "LINKER:--wrap=${name}")
  endforeach()
endmacro()

intercept(ALLOCATES [["host memory"]] malloc calloc aligned_alloc)
intercept(RELEASES [["host memory", word]] free)
intercept(ALLOCATES [["a stream"]] fopen)
intercept(RELEASES [["a stream", word]] fclose)
intercept(OPENS [["a socket"]] socket accept4)
intercept(RELEASES [["a socket", int]] close)
intercept(STARTS [["a thread"]] pthread_create)
intercept(RELEASES [["a thread", word]] pthread_join)
intercept(FAILS_WITHOUT_CALL -1 hwloc_topology_init hwloc_topology_load)

set(fail_without_call
  GetDeviceCount GetDeviceProperties GetDeviceProperties_v2 GetDevicePropertiesR0600
  DeviceGetAttribute DeviceGetPCIBusId DeviceGetUuid DriverGetVersion RuntimeGetVersion Init
  GetDevice SetDevice MemGetInfo DeviceSynchronize Memcpy Malloc MallocManaged MallocAsync MallocHost
  HostMalloc)
set(fail_after_call Free FreeHost HostFree FreeAsync)
list(TRANSFORM fail_without_call PREPEND ${RUNUP_DEVICE})
list(TRANSFORM fail_after_call PREPEND ${RUNUP_DEVICE})
if(RUNUP_DEVICE STREQUAL "level-zero")
  set(fail_without_call zeInit zeDriverGet zeDriverGetApiVersion zeDriverGetProperties zeDeviceGet
    zeDeviceGetProperties zeDeviceGetSubDevices zeDeviceGetMemoryProperties zeDevicePciGetPropertiesExt
    zeDeviceGetStatus zeContextCreate zeMemAllocDevice zeMemAllocShared zeMemAllocHost
    zeCommandListCreateImmediate zeCommandListAppendMemoryCopy)
  set(fail_after_call zeMemFree)
endif()
intercept(FAILS_WITHOUT_CALL RUNTIME_ERROR_UNKNOWN ${fail_without_call})
intercept(FAILS_AFTER_CALL RUNTIME_ERROR_UNKNOWN ${fail_after_call})

# MPI_Initialized and MPI_Finalized are left out: they only read a flag.
set(fail_without_call
  Init_thread Query_thread Get_library_version Comm_idup Comm_split Comm_split_type
  Comm_rank Comm_size Comm_get_parent Comm_get_errhandler Comm_set_errhandler Type_contiguous Type_commit
  Op_create Allreduce Bcast Gather Allgather Alltoall Sendrecv Isend Irecv Iallreduce Ireduce Ibcast
  Win_create Win_set_errhandler Win_fence Win_lock_all Win_flush_local Put Get)
set(fail_after_call Wait Test Comm_free Errhandler_free Op_free Type_free Win_unlock_all Win_free
  Finalize)
list(TRANSFORM fail_without_call PREPEND MPI_)
list(TRANSFORM fail_after_call PREPEND MPI_)
intercept(FAILS_WITHOUT_CALL MPI_ERR_OTHER ${fail_without_call})
intercept(FAILS_AFTER_CALL MPI_ERR_OTHER ${fail_after_call})

file(CONFIGURE OUTPUT calls.inc CONTENT "${calls}")
