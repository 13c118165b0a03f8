# Topology files as other systems save them, under both of hwloc's XML parsers.
set(saved_as "${CMAKE_CURRENT_SOURCE_DIR}/saved_as.sh")
set(plan_of_copy "${two_domains_xml}" $<TARGET_FILE:runup_cli> plan --topology /dev/stdin --ranks 4)

foreach(libxml 0 1)
  set(parser NO_LAUNCHER ENV HWLOC_LIBXML=${libxml})
  foreach(how crlf bom gzip)
    runup_add_job(NAME plan.${how}.libxml-${libxml} ${parser} EXPECT "4 ranks on 4 of 4 GPUs"
      COMMAND ${saved_as} ${how} ${plan_of_copy})
  endforeach()
  runup_add_job(NAME plan.nested.libxml-${libxml} ${parser} FAILS STATUS 1
    EXPECT "[^0-9]256[^0-9]" COMMAND ${saved_as} nested ${plan_of_copy})
  runup_add_job(NAME plan.hwloc-3.libxml-${libxml} ${parser} FAILS STATUS 1
    EXPECT "hwloc 3" "hwloc 2" "lstopo --export-xml-flags v2 node.xml"
    COMMAND ${saved_as} hwloc-3 ${plan_of_copy})
endforeach()

runup_add_job(NAME plan.utf-16 NO_LAUNCHER ENV HWLOC_LIBXML=0 FAILS STATUS 1 EXPECT "UTF-8"
  COMMAND ${saved_as} utf-16 ${plan_of_copy})
runup_add_job(NAME plan.unpacks-past-the-limit NO_LAUNCHER FAILS STATUS 1 EXPECT "64 MiB"
  COMMAND ${saved_as} huge-gzip ${plan_of_copy})
runup_add_job(NAME plan.many-tags NO_LAUNCHER FAILS STATUS 1 EXPECT "${too_many_tags}" COMMAND ${saved_as} many-tags ${plan_of_copy})
runup_add_job(NAME plan.endless-file NO_LAUNCHER FAILS STATUS 1 EXPECT "64 MiB"
  COMMAND runup_cli plan --topology /dev/zero --ranks 1)
