# Agents who adopt when enough neighbours have, which tends to end with few or all. The 301 shares make cells of 1/300.
# ceiling: 0.00333
kind: explore
parameters:
  - {name: seeded, min: 0, max: 1}
  - {name: threshold, min: 0, max: 0.6}
  - {name: keenness, min: 0, max: 1}
model:
  steps: 200
  agents:
    network: {lattice: {rows: 15, columns: 20}}
    states: [waiting, adopted]
    initial: {adopted: "seeded"}
    transitions: [{from: waiting, to: adopted, probability: "if(neighbours(adopted) > threshold*degree, keenness, 0)"}]
  outputs: [{name: reached, value: "share(adopted)"}]
