summary: An epidemic among 200 agents on a small-world network, who are susceptible, infected or recovered.
parameters:
  - {name: I0, min: 0, max: 1}     # the chance that an agent starts infected
  - {name: beta, min: 0, max: 1}   # the chance that one infected neighbour passes it on, in a step
  - {name: gamma, min: 0, max: 1}  # the chance of recovery, in a step
model:
  steps: 1000
  agents:
    network: {small_world: {nodes: 200, neighbours: 10, rewire: 0.1}}
    states: [S, I, R]
    initial: {I: "I0"}
    transitions:
      - {from: S, to: I, probability: "1 - (1 - beta)^neighbours(I)"}
      - {from: I, to: R, probability: "gamma"}
  outputs:
    - {name: S, value: "share(S)"}
    - {name: I, value: "share(I)"}
    - {name: R, value: "share(R)"}
