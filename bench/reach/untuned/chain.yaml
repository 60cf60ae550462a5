# A food chain of four species, with fourteen rates.
kind: explore
parameters:
  - {name: growth, min: 0.05, max: 5, scale: log}
  - {name: eat1, min: 0.05, max: 5, scale: log}
  - {name: eat2, min: 0.05, max: 5, scale: log}
  - {name: eat3, min: 0.05, max: 5, scale: log}
  - {name: die1, min: 0.05, max: 5, scale: log}
  - {name: die2, min: 0.05, max: 5, scale: log}
  - {name: die3, min: 0.05, max: 5, scale: log}
  - {name: full1, min: 0.05, max: 5, scale: log}
  - {name: full2, min: 0.05, max: 5, scale: log}
  - {name: full3, min: 0.05, max: 5, scale: log}
  - {name: yield1, min: 0.1, max: 1}
  - {name: yield2, min: 0.1, max: 1}
  - {name: yield3, min: 0.1, max: 1}
  - {name: room, min: 0.5, max: 2}
model:
  duration: 100
  tolerance: 1e-5
  define:
    f1: "eat1*plant*grazer/(1 + full1*plant)"
    f2: "eat2*grazer*hunter/(1 + full2*grazer)"
    f3: "eat3*hunter*top/(1 + full3*hunter)"
  states:
    - {name: plant, initial: 0.5, rate: "growth*plant*(1 - plant/room) - f1"}
    - {name: grazer, initial: 0.2, rate: "yield1*f1 - f2 - die1*grazer"}
    - {name: hunter, initial: 0.1, rate: "yield2*f2 - f3 - die2*hunter"}
    - {name: top, initial: 0.05, rate: "yield3*f3 - die3*top"}
  outputs:
    - {name: hunters, value: "mean(hunter)", min: 0, max: 1}
    - {name: tops, value: "mean(top)", min: 0, max: 1}
