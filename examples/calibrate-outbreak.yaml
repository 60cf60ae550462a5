# Fit an epidemic's rates to four weeks of made-up case counts.
kind: calibrate
parameters:
  - {name: b, prior: {lognormal: {mu: -0.5, sigma: 0.7}}}   # infectious contacts a day
  - {name: g, prior: {lognormal: {mu: -1.5, sigma: 0.7}}}   # 1 / days that a case lasts
  - {name: I0, min: 0.5, max: 20, scale: log}               # cases on day 0
model:
  duration: 28
  states:
    - {name: S, initial: "1000 - I0", rate: "-b*S*I/1000"}
    - {name: I, initial: "I0", rate: "b*S*I/1000 - g*I"}
observed:
  csv: |
    t,I
    2,6
    4,23
    6,49
    8,118
    10,231
    12,297
    14,318
    16,
    18,214
    21,121
    24,82
    28,33
noise: {I: {poisson: {}}}
