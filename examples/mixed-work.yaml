# dunlin simulate examples/mixed-work.yaml --machines examples/mixed.machines --policy default,max-min/earliest-finish
seed: 1
kinds:
  render:
    slowness: "agent.cluster == 'vector' ? 0.3 : 1.0"
    variation: 0.2
  index:
    slowness: "agent.cluster == 'roomy' ? 0.4 : 1.0"
    contention: 0.5
    variation: 0.2
  compile:
    variation: 0.2
jobs:
  - {kind: render, tasks: 600, time: 4m}
  - {kind: index, tasks: 600, time: 2m}
  - {kind: compile, tasks: 600, time: 1m}
