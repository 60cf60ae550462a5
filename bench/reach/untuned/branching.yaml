# A population with random births and a crowding limit, as means and deviations of replicates.
kind: explore
replicates: 10
aggregate: [mean, sd]
parameters:
  - {name: growth, min: 0, max: 3}
  - {name: room, min: 10, max: 500}
  - {name: founders, min: 1, max: 10, type: integer}
model:
  steps: 30
  states: [{name: n, initial: "founders", next: "poisson(growth*n/(1 + n/room))"}]
  outputs: [{name: size, value: "n"}]
