# An emulator to predict from.
kind: design
stages: [300]
parameters:
  - {name: flow, min: 100, max: 9000}
  - {name: friction, min: 5, max: 90}
  - {name: width, min: 270, max: 330}
model:
  outputs: [{name: depth, value: (flow/(width*friction*0.03))^0.6}]
