# pictures: outputs
kind: simulate
points: {csv: "a\n0.5"}
parameters: [{name: a, min: 0, max: 1}]
model: {outputs: [{name: y, value: "a^2"}]}
