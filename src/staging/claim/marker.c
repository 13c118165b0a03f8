/* librunup_gpu_aware_mpi.so. A program that links it has RUNUP_CLAIM=yes as its default. */
#include <runup/runup.h>

RUNUP_API const char runup_gpu_aware_mpi[] = RUNUP_VERSION_STRING;
