target_sources(runup_objects PRIVATE network.c position.c)
