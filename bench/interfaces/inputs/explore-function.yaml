kind: explore
budget: {runs: $N}
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}, {name: c, min: 0, max: 1}, {name: d, min: 0, max: 1},
  {name: e, min: 0, max: 1}, {name: f, min: 0, max: 1}, {name: g, min: 0, max: 1}, {name: h, min: 0, max: 1},
  {name: i, min: 0, max: 1}, {name: j, min: 0, max: 1}]
model: {external: true, outputs: [{name: total}, {name: wave}]}
