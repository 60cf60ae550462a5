# The same model at 20 well-spread points, which make one batch for a cluster.
kind: simulate
points: {sobol: 20}
parameters:
  - {name: damping, min: 0.05, max: 1}
  - {name: drive, min: 0, max: 5}
model:
  external: true
  outputs: [{name: amplitude}, {name: lag}]
