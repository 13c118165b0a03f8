# The check of the layers must pass on the product, and must notice each kind of breach.
if(NOT RUNUP_TEST_FULL)
  return()
endif()

set(with_line "${CMAKE_CURRENT_SOURCE_DIR}/with_line.sh")
runup_add_job(NAME layers.downwards NO_LAUNCHER
  COMMAND "${with_line}" src/check/check.c "#include \"base/text.h\"")
runup_add_job(NAME layers.upwards NO_LAUNCHER FAILS EXPECT "cuda.c:[0-9]+: check/check.h is not in a lower layer"
  COMMAND "${with_line}" backends/device/cuda.c "#include \"check/check.h\"")
runup_add_job(NAME layers.sideways NO_LAUNCHER FAILS EXPECT "placement/audit/audit.h is not in a lower layer"
  COMMAND "${with_line}" src/check/check.c "#  include <placement/audit/audit.h>")
runup_add_job(NAME layers.relative-path NO_LAUNCHER FAILS EXPECT "is a relative path"
  COMMAND "${with_line}" src/base/text.c "#include \"../check/check.h\"")
runup_add_job(NAME layers.job-in-a-front-end NO_LAUNCHER FAILS EXPECT "only api and startup may see the job"
  COMMAND "${with_line}" src/hook/hook.c "#include \"api/lifecycle.h\"")
runup_add_job(NAME layers.unknown-folder NO_LAUNCHER FAILS EXPECT "its folder is in no layer"
  COMMAND "${with_line}" src/extra/extra.c "int extra;")
runup_add_job(NAME layers.vendor-in-src NO_LAUNCHER FAILS EXPECT "name a GPU vendor"
  COMMAND "${with_line}" src/check/check.c "#if RUNUP_HAVE_HIP")
runup_add_job(NAME layers.cycle-of-headers NO_LAUNCHER FAILS EXPECT "check/run\n" "in a cycle"
  COMMAND "${with_line}" src/check/results.h "#include \"check/run.h\"")
runup_add_job(NAME layers.cycle-of-calls NO_LAUNCHER FAILS EXPECT "placement/bind\n" "in a cycle"
  COMMAND "${with_line}" src/placement/survey.c "  ru_bind_after_mpi(placement, in)")
