kind: simulate
points: {lhs: 500}
parameters: [{name: k0, min: 0.1, max: 10, scale: log}, {name: k1, min: 0.1, max: 10, scale: log}]
model:
  sbml: {file: cascade.xml}
  duration: 50
  outputs: [{name: last, value: "series(S$N, 10)"}]
