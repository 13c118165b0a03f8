# Sets RUNUP_HAVE_OPENACC and RUNUP_HAVE_OPENMP. Nothing is searched for or linked: the directive
# runtime is the program's, and is found when runup_init runs.
set(RUNUP_HAVE_OPENACC ${RUNUP_WITH_OPENACC})
set(RUNUP_HAVE_OPENMP ${RUNUP_WITH_OPENMP})

if(RUNUP_DEVICE STREQUAL "host" AND (RUNUP_HAVE_OPENACC OR RUNUP_HAVE_OPENMP))
  runup_alternatives(backends ${RUNUP_GPU_BACKENDS})
  message(WARNING "The host back end chooses no device, so OpenACC and OpenMP offload will get "
    "none from runup. Use -DRUNUP_BACKEND=${backends}.")
endif()
