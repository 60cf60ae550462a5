# Agents with twelve parameters: an infection with two strains, isolation and waning immunity.
# The two strains' shares of the 200 agents fill at most a triangle.
# ceiling: -0.678
kind: explore
parameters:
  - {name: seeded, min: 0, max: 0.2}
  - {name: mutant, min: 0, max: 0.2}
  - {name: catch_a, min: 0, max: 0.3}
  - {name: catch_b, min: 0, max: 0.3}
  - {name: clear_a, min: 0, max: 1}
  - {name: clear_b, min: 0, max: 1}
  - {name: mutate, min: 0, max: 0.2}
  - {name: detect, min: 0, max: 0.5}
  - {name: release, min: 0, max: 0.5}
  - {name: wane, min: 0, max: 0.1}
  - {name: vaccinate, min: 0, max: 0.1}
  - {name: escape, min: 0, max: 0.5}
model:
  steps: 60
  agents:
    network: {small_world: {nodes: 200, neighbours: 6, rewire: 0.1}}
    states: [S, A, B, Q, R]
    initial: {A: "seeded", B: "mutant"}
    transitions:
      - {from: S, to: A, probability: "(1 - (1 - catch_a)^neighbours(A))*0.45"}
      - {from: S, to: B, probability: "(1 - (1 - catch_b)^neighbours(B))*0.45"}
      - {from: S, to: R, probability: "vaccinate"}
      - {from: A, to: B, probability: "mutate"}
      - {from: A, to: Q, probability: "0.5*detect"}
      - {from: A, to: R, probability: "0.5*clear_a"}
      - {from: B, to: R, probability: "0.5*clear_b"}
      - {from: Q, to: R, probability: "release"}
      - {from: R, to: S, probability: "wane"}
      - {from: R, to: B, probability: "escape*(1 - (1 - catch_b)^neighbours(B))"}
  outputs: [{name: a, value: "share(A)"}, {name: b, value: "share(B)"}]
