# The best six points under a Gaussian kernel when each run also gives both derivatives.
kind: design
size: 6
parameters:
  - {name: x1, min: 0, max: 1}
  - {name: x2, min: 0, max: 1}
candidates: {grid: 5}
kernel: {type: gaussian, theta: 1}
derivatives: true
method: exact
