target_sources(runup_objects PRIVATE
  audit.c
  bind.c
  choice.c
  node.c
  request.c)
