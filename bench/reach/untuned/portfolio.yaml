# Six weights under a constraint, with the rest in cash.
kind: explore
parameters:
  - {name: w1, min: 0, max: 1}
  - {name: w2, min: 0, max: 1}
  - {name: w3, min: 0, max: 1}
  - {name: w4, min: 0, max: 1}
  - {name: w5, min: 0, max: 1}
  - {name: w6, min: 0, max: 1}
constraints: ["w1 + w2 + w3 + w4 + w5 + w6 <= 1"]
model:
  outputs:
    - {name: yield, value: "0.02*w1 + 0.04*w2 + 0.05*w3 + 0.07*w4 + 0.11*w5 - 0.03*w6"}
    - {name: risk, value: "sqrt((0.03*w1)^2 + (0.1*w2)^2 + (0.2*w3)^2 + (0.15*w4)^2 + (0.4*w5)^2 + (0.3*w6)^2)"}
