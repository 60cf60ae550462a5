# pictures: regions
kind: probability
where: y > 3
budget: {runs: 700}
parameters: [{name: a, prior: {normal: {mean: 0, sd: 1}}}, {name: b, choices: [x, "<u>y</u>"]}]
model: {outputs: [{name: y, value: "abs(a) + (b == 'x')"}]}
