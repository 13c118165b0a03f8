# The calls that mishap.c stands in for. It writes calls.inc, and the linker's options in `wraps`.
set(calls "")
set(wraps "")
macro(intercept how details)
  foreach(name ${ARGN})
    string(APPEND calls "${how}(${name}, ${details})\n")
    list(APPEND wraps "LINKER:--wrap=${name}")
  endforeach()
endmacro()

intercept(ALLOCATES [["host memory"]] malloc calloc)
intercept(RELEASES [["host memory", word]] free)
intercept(ALLOCATES [["a stream"]] fopen)
intercept(RELEASES [["a stream", word]] fclose)
intercept(OPENS [["a socket"]] socket accept4)
intercept(RELEASES [["a socket", int]] close)
intercept(STARTS [["a thread"]] pthread_create)
intercept(RELEASES [["a thread", word]] pthread_join)
intercept(REFUSED -1 hwloc_topology_init hwloc_topology_load)

set(refused GetDeviceCount GetDeviceProperties GetDeviceProperties_v2 GetDevicePropertiesR0600
  DeviceGetAttribute DeviceGetPCIBusId DeviceGetUuid DriverGetVersion RuntimeGetVersion Init
  GetDevice SetDevice MemGetInfo DeviceSynchronize Memcpy Malloc MallocManaged MallocAsync MallocHost
  HostMalloc)
set(spoiled Free FreeHost HostFree FreeAsync)
list(TRANSFORM refused PREPEND ${RUNUP_DEVICE})
list(TRANSFORM spoiled PREPEND ${RUNUP_DEVICE})
intercept(REFUSED RUNTIME_ERROR_UNKNOWN ${refused})
intercept(SPOILED RUNTIME_ERROR_UNKNOWN ${spoiled})

# MPI_Initialized and MPI_Finalized are left out: they only read a flag.
set(refused Init_thread Query_thread Get_library_version Comm_dup Comm_split Comm_split_type
  Comm_rank Comm_size Comm_get_errhandler Comm_set_errhandler Type_contiguous Type_commit
  Op_create Allreduce Bcast Gather Allgather Alltoall Sendrecv Isend Irecv Iallreduce Ireduce Ibcast
  Win_create Win_set_errhandler Win_fence Win_lock_all Win_flush_local Put Get)
set(spoiled Wait Comm_free Errhandler_free Op_free Type_free Win_unlock_all Win_free Finalize)
list(TRANSFORM refused PREPEND MPI_)
list(TRANSFORM spoiled PREPEND MPI_)
intercept(REFUSED MPI_ERR_OTHER ${refused})
intercept(SPOILED MPI_ERR_OTHER ${spoiled})

file(CONFIGURE OUTPUT calls.inc CONTENT "${calls}")
