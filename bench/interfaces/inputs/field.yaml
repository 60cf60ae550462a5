kind: emulate
data: {file: plume.csv}
inputs: [mass, spread, drift]
