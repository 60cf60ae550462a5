# Outputs of your own on a bundled model: how high the prey boom, and how low they crash, in orders of magnitude.
kind: explore
seed: 1
budget: {runs: 10000}
model:
  builtin: lotka-volterra
  outputs:
    - {name: boom, value: "peak(x)"}
    - {name: crash, value: "trough(x)", scale: log}
