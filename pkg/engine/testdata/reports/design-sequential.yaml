# pictures: design stages validation effects
kind: design
stages: [6, 3]
parameters: [{name: x, min: -1, max: 3}]
candidates: {grid: 25}
model: {outputs: [{name: y, value: "sin(2*x) + sqrt(x + 0.9)"}]}
