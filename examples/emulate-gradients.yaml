# An emulator of y = sin(3a)·exp(b) from six runs, each with its two derivatives.
kind: emulate
inputs: [a, b]
outputs: [y]
data:
  csv: |
    a,b,y,dy/da,dy/db
    0,0.4,0.000000,4.475474,0.000000
    0.2,1,1.534857,6.730484,1.534857
    0.4,0,0.932039,1.087073,0.932039
    0.6,0.6,1.774466,-1.241968,1.774466
    0.8,0.2,0.825013,-2.701964,0.825013
    1,0.8,0.314068,-6.609806,0.314068
