summary: A noisy voter model, in which 200 agents on a small-world network copy a neighbour or change their minds alone.
parameters:
  - {name: support, min: 0, max: 1}                  # the chance that an agent starts in favour
  - {name: copying, min: 0, max: 1}                  # the chance of looking at a random neighbour, in a step
  - {name: bias, min: -1, max: 1}                    # above 0 agents hold on to Yes, and below 0 to No
  - {name: noise, min: 1e-5, max: 0.1, scale: log}   # the chance of a change of mind alone, in a step
model:
  steps: 200
  define:
    look: "copying/max(degree, 1)"
  agents:
    network: {small_world: {nodes: 200, neighbours: 10, rewire: 0.1}}
    states: [No, Yes]
    initial: {Yes: "support"}
    transitions:
      - {from: No, to: Yes, probability: "look*neighbours(Yes)*min(1 + bias, 1)"}
      - {from: No, to: Yes, probability: "noise"}
      - {from: Yes, to: No, probability: "look*neighbours(No)*min(1 - bias, 1)"}
      - {from: Yes, to: No, probability: "noise"}
  outputs:
    - {name: final, value: "share(Yes)"}
    - {name: swing, value: "sd(share(Yes))"}
