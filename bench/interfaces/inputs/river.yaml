# How far a river rises above its dyke.
kind: simulate
points: {lhs: $N}
parameters:
  - {name: flow, prior: {gumbel: {location: 1000, scale: 500}}, min: 100}
  - {name: friction, prior: {gamma: {shape: 14, scale: 2.1}}}
  - {name: downstream, prior: {triangular: {lower: 49, mode: 50, upper: 51}}}
  - {name: upstream, prior: {beta: {alpha: 3, beta: 2.5, lower: 54, upper: 56}}}
  - {name: width, prior: {normal: {mean: 300, sd: 5}}}
model:
  outputs: [{name: overflow, value: (flow/(width*friction*sqrt((upstream - downstream)/5000)))^0.6 + downstream - 58}]
