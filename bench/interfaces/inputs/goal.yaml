kind: design
size: $N
goal: {minimise: y}
parameters: [{name: a, min: -4, max: 4}, {name: b, min: -4, max: 4}, {name: c, min: -4, max: 4}, {name: d, min: -4, max: 4}]
model:
  outputs: [{name: y, value: a^4 - 16*a^2 + 5*a + b^4 - 16*b^2 + 5*b + (c - a/2)^2*9 + 20*sin(d + c)}]
