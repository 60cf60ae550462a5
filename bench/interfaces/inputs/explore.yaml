# An exploration to draw from.
kind: explore
parameters:
  - {name: speed, prior: {gamma: {shape: 9, scale: 3}}}
  - {name: angle, min: 0.05, max: 1.5}
  - {name: drag, min: 0.001, max: 1, scale: log}
model:
  outputs:
    - {name: range, value: log(1 + drag*speed^2*sin(2*angle)/9.8)/drag}
    - {name: top, value: log(1 + drag*(speed*sin(angle))^2/9.8)/(2*drag)}
