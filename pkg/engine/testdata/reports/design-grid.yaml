# pictures: design search
kind: design
size: 6
parameters: [{name: x1, min: 0, max: 1}, {name: x2, min: 0, max: 1}]
candidates: {grid: 5}
kernel: {type: exponential, theta: 1}
method: exact
