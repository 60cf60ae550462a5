# A particle in a tilted double well, with noise: a stochastic differential equation.
kind: explore
parameters:
  - {name: depth, min: 0, max: 4}
  - {name: tilt, min: -1, max: 1}
  - {name: heat, min: 0, max: 1.5}
model:
  duration: 20
  states: [{name: x, initial: 0.1, rate: "depth*x - x^3 + tilt", noise: "heat"}]
  outputs: [{name: place, value: "mean(x)"}, {name: wander, value: "sd(x)"}]
