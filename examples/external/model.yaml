# What can a population do under the logistic map, run by a program of your own?
kind: explore
seed: 1
budget: {runs: 500}
parameters:
  - {name: growth, min: 1, max: 4}
  - {name: start, min: 0.01, max: 0.99}
model:
  external: true
  outputs: [{name: mean}, {name: swing}]
