# A curve as the output: the different shapes that prices take in a market of switching traders.
kind: explore
seed: 1
budget: {runs: 10000}
model:
  builtin: brock-hommes
  outputs:
    - {name: price, value: "series(x, 100)"}
