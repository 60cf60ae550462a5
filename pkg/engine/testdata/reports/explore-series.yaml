# pictures: outputs curves typical importance regimes parameters learning
kind: explore
budget: {runs: 600}
samples: 200
parameters: [{name: r, min: 0.5, max: 3.4}, {name: start, min: 0.01, max: 0.5}]
model:
  steps: 12
  states: [{name: x, initial: start, next: "r*x*(1 - x)"}]
  outputs: [{name: path, value: "series(x, 12)"}, {name: level, value: "mean(x)"}]
