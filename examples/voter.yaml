# Agents on a network: where opinion ends, and how far it swings on the way.
kind: explore
seed: 1
budget: {runs: 10000}
model: {builtin: voter}
