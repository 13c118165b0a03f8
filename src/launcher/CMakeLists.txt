target_sources(runup_objects PRIVATE
  launcher.c)
