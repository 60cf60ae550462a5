# pictures: outputs importance regimes parameters learning
kind: explore
budget: {runs: 600}
samples: 400
parameters: [{name: β, min: 0, max: 1}]
model: {outputs: [{name: μ, value: "exp(-300*β)"}]}
