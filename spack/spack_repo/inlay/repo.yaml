repo:
  namespace: inlay
  api: v2.0
