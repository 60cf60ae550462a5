# A noisy map: the counts of a population that ranges from steady to chaotic.
kind: explore
seed: 1
budget: {runs: 10000}
model: {builtin: ricker}
