# The example of Junwei Cao, "Agent-Based Resource Management for Grid Computing" (PhD thesis, University of
# Warwick, 2001), written from its tables 7.1 to 7.4.
#   dunlin simulate examples/federation.yaml --report report.html
#   dunlin advise examples/federation.yaml
steps: 200

pools:
  - {name: gem}
  - {name: sprite, count: 50, parent: gem}
  - {name: tup, count: 50, parent: sprite-9}
  - {name: cola, count: 50, parent: sprite-19}
  - {name: tango, count: 50, parent: sprite-29}
  - {name: pepsi, count: 50, parent: sprite-39}

services:
  - {name: hpc, performance: 1000, every: 5, percent: 20}
  - {name: hpc, performance: 600, every: 10, percent: 40}
  - {name: hpc, performance: 200, every: 20, percent: 60}

requests:
  - {name: hpc, performance: 100, every: 5, percent: 80}
  - {name: hpc, performance: 300, every: 10, percent: 60}
  - {name: hpc, performance: 500, every: 20, percent: 40}
  - {name: hpc, performance: 800, every: 40, percent: 20}
  - {name: hpc, performance: 1000, every: 60, percent: 10}

# Each adds to the one before. A request may visit every pool, as it does in the thesis.
strategies:
  own-table: &first {cache: off, push-up: never, hops: 1000}
  cache: &second {<<: *first, cache: on}
  push-up: &third {<<: *second, push-up: change}
  pull-parent: &fourth {<<: *third, pull-parent: 10s}
  pull-children: &fifth {<<: *fourth, pull-children: 10s}
  push-down: {<<: *fifth, push-down: change}
