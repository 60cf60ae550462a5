# Which epidemics can a bundled ODE produce: how large, how sharp and how soon?
kind: explore
seed: 1
budget: {runs: 10000}
model: {builtin: seir}
