# The runup command starts in every configuration.
if(NOT RUNUP_BUILD_TOOLS)
  return()
endif()

runup_add_job(NAME smoke.version NO_LAUNCHER EXPECT "${PROJECT_VERSION}" "${RUNUP_DEVICE}"
  COMMAND runup_cli --version)
runup_add_job(NAME smoke.doctor RANKS ${up_to_two} SIM EXPECT "${RUNUP_DEVICE}" COMMAND runup_cli doctor)
