# Forty runs of a reactor model, placed freely among mixed and constrained parameters.
# With no kernel named, they are placed to make a good emulator.
kind: design
size: 40
parameters:
  - {name: temperature, min: 300, max: 420}
  - {name: feed, min: 0.01, max: 10, scale: log}
  - {name: baffles, min: 2, max: 6, type: integer}
  - {name: catalyst, choices: [nickel, copper, zinc]}
constraints: ["temperature + 8*feed <= 430"]
