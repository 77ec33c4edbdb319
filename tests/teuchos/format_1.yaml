%YAML 1.1
---
# As release 0.1 reads it. Every later release must too, so this file is never edited.
Inlay:
  Format Version: 1
  Pin: 'gemm.f64.baseline, reduce'
  Exclude: gemm.f32.direct
  Tile Rows: 64
  Tile Columns: 32
  Split: 2
  Plain FP32: true
  Workspace Cap MiB: 4096
  Log: true
  Report: true
  Tunings:
    Product 1:
      Type: c64
      Rows: 5
      Columns: 6
      Depth: 3000000000
      Layouts: RLL
      Component: 'gemm.c64.direct'
      Tile Rows: 8
      Tile Columns: 16
      Split: 4
...
