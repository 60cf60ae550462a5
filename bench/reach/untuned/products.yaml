# Two products of four inputs each, which can fill the unit square.
# ceiling: 0
kind: explore
parameters:
  - {name: a, min: 0, max: 1}
  - {name: b, min: 0, max: 1}
  - {name: c, min: 0, max: 1}
  - {name: d, min: 0, max: 1}
  - {name: e, min: 0, max: 1}
  - {name: f, min: 0, max: 1}
  - {name: g, min: 0, max: 1}
  - {name: h, min: 0, max: 1}
model:
  outputs: [{name: u, value: "a*b*c*d"}, {name: v, value: "e*f*g*h"}]
