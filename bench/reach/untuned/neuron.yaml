# The FitzHugh-Nagumo neuron, which rests or fires.
kind: explore
parameters:
  - {name: current, min: -2, max: 3}
  - {name: a, min: 0, max: 1.5}
  - {name: b, min: 0, max: 2}
  - {name: slowness, min: 0.01, max: 1}
model:
  duration: 100
  states:
    - {name: v, initial: -1, rate: "v - v^3/3 - w + current"}
    - {name: w, initial: 1, rate: "slowness*(v + a - b*w)"}
  outputs: [{name: level, value: "mean(v)"}, {name: swing, value: "sd(v)"}]
