# A reservoir under a year of measured inflow: when does it first run low, and how much does it spill?
kind: explore
seed: 1
budget: {runs: 3000}
parameters:
  - {name: demand, min: 1, max: 6}
  - {name: capacity, min: 100, max: 600}
model:
  duration: 360
  inputs:
    - name: inflow
      table:
        csv: |
          t,inflow
          0,6
          60,9
          120,4
          180,0.5
          240,0.2
          300,3
          360,6
  define: {spill: "max(level - capacity, 0)"}
  states: [{name: level, initial: "capacity/2", rate: "inflow - demand*level/(level + 10) - spill"}]
  outputs:
    - {name: runs_low, value: "first_time(level < 40)"}
    - {name: spilled, value: "integral(spill)"}
