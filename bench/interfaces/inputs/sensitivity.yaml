# A drug taken by mouth, in two compartments.
kind: sensitivity
budget: {runs: $N}
parameters:
  - {name: ka, prior: {lognormal: {mu: 0, sigma: 0.5}}}
  - {name: vmax, prior: {gamma: {shape: 6, scale: 2}}}
  - {name: km, min: 0.5, max: 8, scale: log}
  - {name: k12, min: 0.05, max: 0.6}
  - {name: k21, min: 0.05, max: 0.4}
  - {name: volume, prior: {normal: {mean: 30, sd: 4}}, min: 10}
  - {name: absorbed, prior: {beta: {alpha: 8, beta: 3}}}
model:
  duration: 24
  states:
    - {name: gut, initial: 200*absorbed, rate: -ka*gut}
    - {name: blood, initial: 0, rate: ka*gut - vmax*blood/(km*volume + blood) - k12*blood + k21*tissue}
    - {name: tissue, initial: 0, rate: k12*blood - k21*tissue}
  outputs:
    - {name: highest, value: peak(blood/volume)}
    - {name: exposure, value: integral(blood/volume)}
    - {name: level, value: "series(blood/volume, 12)"}
