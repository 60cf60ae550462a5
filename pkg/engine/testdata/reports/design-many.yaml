# pictures: design
kind: design
size: 15
method: greedy
parameters:
  - {name: a, min: 0, max: 1}
  - {name: n, min: 1, max: 4, type: integer}
  - {name: metal, choices: ["<b>zinc</b>", copper]}
  - {name: b, min: 1, max: 1000, scale: log}
  - {name: c, min: -1, max: 1}
candidates: {sobol: 700}
