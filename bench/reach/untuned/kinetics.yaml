# Robertson's stiff reactions, with rates over many orders of magnitude. The two shares fill at most a triangle.
# ceiling: -0.69315
kind: explore
parameters:
  - {name: k1, min: 1e-4, max: 1, scale: log}
  - {name: k2, min: 1e-3, max: 1e8, scale: log}
  - {name: k3, min: 1e-3, max: 1e5, scale: log}
model:
  duration: 100
  states:
    - {name: A, initial: 1, rate: "-k1*A + k3*B*C"}
    - {name: B, initial: 0, rate: "k1*A - k3*B*C - k2*B^2"}
    - {name: C, initial: 0, rate: "k2*B^2"}
  outputs: [{name: left, value: "A"}, {name: made, value: "C"}]
