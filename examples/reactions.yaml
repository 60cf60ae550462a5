# When does one case start an outbreak, and how large? Exact stochastic runs of two reactions.
kind: explore
parameters:
  - {name: b, min: 0.05, max: 1, scale: log}   # contacts that infect, a day
  - {name: g, min: 0.05, max: 0.5, scale: log} # recoveries, a day
model:
  duration: 365
  states: [{name: S, initial: 999}, {name: I, initial: 1}, {name: R, initial: 0}]
  reactions:
    - {reaction: "S + I -> 2 I", rate: "b*S*I/1000"}
    - {reaction: "I -> R", rate: "g*I"}
  stochastic: true
  outputs: [{name: cases, value: "1000 - S"}, {name: days, value: "first_time(I == 0)"}]
behaviours: [{name: outbreak, where: "cases > 100"}]
budget: {runs: 5000}
