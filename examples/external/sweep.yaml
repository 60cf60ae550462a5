# The same model at 20 well-spread points, which make one batch for a cluster.
kind: simulate
points: {sobol: 20}
parameters:
  - {name: growth, min: 1, max: 4}
  - {name: start, min: 0.01, max: 0.99}
model:
  external: true
  outputs: [{name: mean}, {name: swing}]
