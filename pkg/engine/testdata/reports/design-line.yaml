# pictures: design stages
kind: design
stages: [2, 2]
method: greedy
parameters: [{name: "λ", min: 0.01, max: 100, scale: log}]
keep: {csv: "λ\n1"}
