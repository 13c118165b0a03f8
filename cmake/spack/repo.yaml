repo:
  namespace: runup
