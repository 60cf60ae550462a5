# What can an epidemic on a small-world network do? Finds the slow outbreaks that uniform sampling misses.
kind: explore
model: {builtin: sir}
budget: {runs: 10000}
