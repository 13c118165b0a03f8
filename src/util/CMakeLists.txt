target_sources(runup_objects PRIVATE
  agree.c
  env.c
  host.c
  sized.c
  symbol.c
  text.c)
