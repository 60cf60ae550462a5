# A formula with a long-tailed output. Its range is 2(1 + 0.1π⁴) + 7.
# ceiling: 3.34927
kind: explore
parameters:
  - {name: a, min: -3.14159265, max: 3.14159265}
  - {name: b, min: -3.14159265, max: 3.14159265}
  - {name: c, min: -3.14159265, max: 3.14159265}
model:
  outputs: [{name: y, value: "sin(a) + 7*sin(b)^2 + 0.1*c^4*sin(a)"}]
