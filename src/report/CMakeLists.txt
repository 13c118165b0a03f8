target_sources(runup_objects PRIVATE
  findings.c
  hardware_kinds.c
  log.c
  rank_set.c
  ranks.c
  record.c
  snapshot.c
  text_report.c)
