summary: Predators and their prey in cycles, as an ODE.
parameters:
  - {name: a, min: 0.5, max: 1.5}    # births for each prey
  - {name: b, min: 0.02, max: 0.1}   # prey eaten for each meeting
  - {name: c, min: 0.5, max: 1.5}    # deaths for each predator
  - {name: d, min: 0.02, max: 0.1}   # predators born for each meeting
model:
  duration: 20
  states:
    - {name: x, initial: 30, rate: "x*(a - b*y)"}
    - {name: y, initial: 1, rate: "y*(d*x - c)"}
  outputs:
    - {name: prey, value: "x"}
    - {name: predators, value: "y"}
