# pictures: outputs curves
kind: simulate
points: {lhs: 6}
replicates: 5
parameters: [{name: r, min: -0.3, max: 1}, {name: c, choices: [low, "<u>high</u>"]}]
model:
  steps: 10
  states: [{name: x, initial: "1", next: "x*sqrt(r) + c + 0.3*normal()"}]
  outputs: [{name: end, value: x}, {name: top, value: "peak(x)"}, {name: path, value: "series(x, 10)"}]
