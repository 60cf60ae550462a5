# pictures:
kind: explore
budget: {runs: 600}
samples: 200
parameters: [{name: a, min: 0, max: 1}]
model: {outputs: [{name: y, value: "3"}]}
