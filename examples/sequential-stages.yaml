# Twenty points in four stages, which crowd along x1 once the runs show that it matters most.
kind: design
parameters:
  - {name: x1, min: 0, max: 1}
  - {name: x2, min: 0, max: 1}
model:
  outputs: [{name: y, value: "sin(12*x1) + 0.5*x2^2"}]
candidates: {grid: 21}
stages: [8, 4, 4, 4]
