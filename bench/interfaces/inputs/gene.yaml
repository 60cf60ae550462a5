# A gene that its own protein shuts off.
kind: simulate
replicates: $N
keep_runs: true
common_seeds: true
points: {lhs: 4}
parameters: [{name: bind, min: 0.001, max: 0.1, scale: log}]
model:
  duration: 100
  stochastic: true
  states: [{name: open, initial: 1}, {name: shut, initial: 0}, {name: rna, initial: 0}, {name: protein, initial: 0}]
  reactions:
    - {reaction: "open -> open + rna", rate: 2*open}
    - {reaction: "rna -> rna + protein", rate: 3*rna}
    - {reaction: "rna ->", rate: 0.5*rna}
    - {reaction: "protein ->", rate: 0.1*protein}
    - {reaction: "open + protein -> shut", rate: bind*open*protein}
    - {reaction: "shut -> open + protein", rate: 0.4*shut}
  outputs: [{name: last, value: protein}, {name: most, value: peak(protein)}]
