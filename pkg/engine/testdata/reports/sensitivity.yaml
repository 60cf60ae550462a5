# pictures: indices over-time distributions
kind: sensitivity
budget: {runs: 60}
parameters: [{name: a, min: 0, max: 1}, {name: b, choices: [x, "<u>y</u>"]}]
model:
  duration: 1
  states: [{name: x, initial: 0, rate: "a + t*(b == 'x')"}]
  outputs: [{name: path, value: "series(x, 5)"}]
