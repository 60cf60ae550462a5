# Agents on a network: where opinion ends, and how far it swings on the way.
kind: explore
seed: 1
budget: {runs: 10000}
model: {builtin: voter}
samples: 2000  # fresh points for the report; each run of this model is 40,000 trials
