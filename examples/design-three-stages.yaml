# Six points chosen in three batches, whose entropies add up by the chain rule.
kind: design
stages: [2, 2, 2]
parameters:
  - {name: x1, min: 0, max: 1}
  - {name: x2, min: 0, max: 1}
candidates: {grid: 5}
kernel: {type: exponential, theta: 1}
method: exact
