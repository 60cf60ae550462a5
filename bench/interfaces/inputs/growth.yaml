# The data of calibrate.yaml: a noisy logistic curve.
kind: simulate
points: {lhs: $N}
parameters: [{name: t, min: 0, max: 20}, {name: error, prior: {normal: {mean: 0, sd: 2}}}]
model:
  outputs: [{name: cells, value: 80/(1 + 39*exp(-0.5*t)) + error}]
