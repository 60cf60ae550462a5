kind: calibrate
parameters:
  - {name: r, min: 0.05, max: 3, scale: log}
  - {name: capacity, prior: {lognormal: {mu: 4, sigma: 1}}}
  - {name: start, min: 0.1, max: 10, scale: log}
  - {name: shape, min: 0.3, max: 3}
model:
  duration: 20
  states: [{name: cells, initial: start, rate: r*cells*(1 - (cells/capacity)^shape)}]
observed: {file: growth.csv}
