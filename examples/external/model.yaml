# How can a driven oscillator respond? A program of your own says, and Gamut finds its resonance.
kind: explore
seed: 1
budget: {runs: 1000}
parameters:
  - {name: damping, min: 0.05, max: 1}
  - {name: drive, min: 0, max: 5}
model:
  external: true
  outputs: [{name: amplitude}, {name: lag}]
