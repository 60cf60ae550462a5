# pictures: design
kind: design
size: 12
method: greedy
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]
constraints: ["a + b <= 1.4"]
candidates: {grid: 30}
