target_sources(runup_objects PRIVATE
  affinity.c
  audit.c
  bind.c
  choice.c
  cpu_audit.c
  cpus.c
  decision.c
  device_audit.c
  layout.c
  meeting.c
  meeting_key.c
  meeting_socket.c
  node.c
  offers.c
  plan_api.c
  planner.c
  planning.c
  request.c
  site.c
  split.c)

add_subdirectory(../network network)
add_subdirectory(../../backends/topology topology)
add_subdirectory(../../backends/network mesh)
