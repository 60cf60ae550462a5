# Patients who arrive, are admitted and leave, at random.
kind: calibrate
budget: {runs: $N}
parameters:
  - {name: arrive, min: 2, max: 30}
  - {name: admit, min: 0.1, max: 2, scale: log}
  - {name: leave, min: 0.02, max: 1, scale: log}
model:
  duration: 16
  stochastic: true
  states: [{name: waiting, initial: 0}, {name: ward, initial: 0}]
  reactions:
    - {reaction: "-> waiting", rate: arrive}
    - {reaction: "waiting -> ward", rate: admit*waiting}
    - {reaction: "ward ->", rate: leave*ward}
observed: {csv: "t,waiting,ward\n2,15,7\n4,19,27\n6,26,38\n8,22,55\n10,27,58\n12,21,69\n14,25,66\n16,23,74"}
