# The data of field.yaml: a spill that drifts and spreads.
kind: simulate
points: {lhs: 50}
parameters: [{name: mass, min: 5, max: 15}, {name: spread, min: 0.05, max: 0.3}, {name: drift, min: 0.2, max: 0.6}]
model:
  duration: 10
  states: [{name: age, initial: 0.5, rate: 1}]
  outputs: [{name: c, value: "series(mass/sqrt(spread*age)*exp(-(2 - drift*age)^2/(4*spread*age)), $N)"}]
