# Sweep3D solves neutron transport in a cube of size^3 cells. Each CPU of a grid holds a column of the cube.
# Try: dunlin fit examples/sweep3d.yaml RUNS.csv --param size=60 --cpus 2-16
let:
  iterations: 12
  px: side(cpus)
  py: cpus / px
  cells: pow(size, 3)
  planes: 10 # in a block
  angles: 3 # in a block, of the 48 in all

# An Ethernet, or one machine's memory, carries the messages of all CPUs.
network: shared

parts:
  start:
    pattern: serial
    work: 1

  source:
    pattern: independent
    repeat: iterations
    work: cells

  sweep:
    pattern: wavefront
    repeat: iterations
    across: px
    down: py
    blocks: 48 / angles * size / planes
    # Sweeps start from each of the four corners in turn, and the pipeline refills at each change.
    delay: 2 * (px - 1) + 4 * (py - 1)
    bytes-across: 8 * angles * planes * size / py
    bytes-down: 8 * angles * planes * size / px
    work:
      cells: 48 * cells
      # The innermost loop runs along a CPU's part of a row, and has to be set up for each.
      rows: 48 * size * size * px
      # As a rule of thumb, the miss rate grows with the square root of the data that a cache must hold.
      cache misses: 48 * cells * sqrt(cells / cpus)

  # The number of fix-ups is summed, and the largest error found.
  convergence:
    pattern: reduction
    repeat: 2 * iterations
    bytes: 8
