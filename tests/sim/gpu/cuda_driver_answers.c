/* Driver calls that MPI libraries and UCX link, and that need only a fixed answer. They ignore
 * their arguments, so they are defined apart from cuda.h. */
enum { SUCCESS = 0, NOT_SUPPORTED = 801 };

#define ANSWER(call, result)                                                                       \
  int call(void);                                                                                  \
  int call(void) {                                                                                 \
    return result;                                                                                 \
  }

ANSWER(cuEventDestroy_v2, SUCCESS)
ANSWER(cuStreamDestroy_v2, SUCCESS)
ANSWER(cuMemRelease, SUCCESS)
ANSWER(cuPointerSetAttribute, SUCCESS)

/* Intel MPI refuses a driver without these. */
ANSWER(cuDevicePrimaryCtxRelease, SUCCESS)
ANSWER(cuMemsetD8_v2, NOT_SUPPORTED)
ANSWER(cuModuleLoadFatBinary, NOT_SUPPORTED)
ANSWER(cuOccupancyMaxPotentialBlockSize, NOT_SUPPORTED)

ANSWER(cuIpcCloseMemHandle, NOT_SUPPORTED)
ANSWER(cuIpcGetEventHandle, NOT_SUPPORTED)
ANSWER(cuIpcGetMemHandle, NOT_SUPPORTED)
ANSWER(cuIpcOpenMemHandle_v2, NOT_SUPPORTED)
ANSWER(cuMemAddressFree, NOT_SUPPORTED)
ANSWER(cuMemAddressReserve, NOT_SUPPORTED)
ANSWER(cuMemCreate, NOT_SUPPORTED)
ANSWER(cuMemExportToShareableHandle, NOT_SUPPORTED)
ANSWER(cuMemGetAllocationGranularity, NOT_SUPPORTED)
ANSWER(cuMemImportFromShareableHandle, NOT_SUPPORTED)
ANSWER(cuMemPoolDestroy, NOT_SUPPORTED)
ANSWER(cuMemPoolExportPointer, NOT_SUPPORTED)
ANSWER(cuMemPoolExportToShareableHandle, NOT_SUPPORTED)
ANSWER(cuMemPoolImportFromShareableHandle, NOT_SUPPORTED)
ANSWER(cuMemPoolImportPointer, NOT_SUPPORTED)
ANSWER(cuMemPoolSetAccess, NOT_SUPPORTED)
ANSWER(cuMemRangeGetAttribute, NOT_SUPPORTED)
ANSWER(cuMemSetAccess, NOT_SUPPORTED)
ANSWER(cuMemMap, NOT_SUPPORTED)
ANSWER(cuMemUnmap, NOT_SUPPORTED)
