summary: An epidemic with a latent period in a well-mixed population, as an ODE.
parameters:
  - {name: b, min: 0.05, max: 2}   # infectious contacts a day
  - {name: s, min: 0.05, max: 1}   # 1 / days before a case is infectious
  - {name: g, min: 0.05, max: 1}   # 1 / days that a case is infectious
  - {name: I0, value: 0.001}       # the share that is infectious at first
model:
  duration: 400
  define:
    infections: "b*S*I"
  states:
    - {name: S, initial: "1 - I0", rate: "-infections"}
    - {name: E, initial: 0, rate: "infections - s*E"}
    - {name: I, initial: "I0", rate: "s*E - g*I"}
    - {name: R, initial: 0, rate: "g*I"}
  outputs:
    - {name: recovered, value: "R"}
    - {name: worst, value: "peak(I)"}
    - {name: worst_day, value: "peak_time(I)"}
