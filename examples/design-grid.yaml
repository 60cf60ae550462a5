# The best six points of a 5×5 grid under an exponential kernel, with a proof.
kind: design
size: 6
parameters:
  - {name: x1, min: 0, max: 1}
  - {name: x2, min: 0, max: 1}
candidates: {grid: 5}
kernel: {type: exponential, theta: 1}
method: exact
