# The Hénon map, which is chaotic in places and blows up in others.
kind: explore
parameters:
  - {name: a, min: 0, max: 2}
  - {name: b, min: -0.6, max: 0.6}
model:
  steps: 300
  states:
    - {name: x, initial: 0, next: "1 - a*x^2 + z"}
    - {name: z, initial: 0, next: "b*x"}
  outputs: [{name: centre, value: "mean(x)"}, {name: spread, value: "sd(x)"}]
