# The experiment as first published: gradients through the simulator, with its own flow, optimiser and stopping rule.
kind: explore
model: {builtin: sir}
method: pathwise
flow: {masks: autoregressive, layers: 5, hidden: 20, blocks: 2, bins: 0}
optimiser: {rate: 1e-3, anneal: false}
pathwise:
  surrogate: gumbel     # straight_through is slower, and covers more
  temperature: 0.1
  epochs: 1000
  patience: 100
clusters: 5
budget: {runs: 25000}
