# How often does a pulse drive a spring and mass past three times its yield point?
# The undamped oscillator of the reliability literature, whose chance is 9.1e-6.
kind: probability
where: margin < 0
parameters:
  - {name: mass, prior: {normal: {mean: 1, sd: 0.05}}}
  - {name: c1, prior: {normal: {mean: 1, sd: 0.1}}}
  - {name: c2, prior: {normal: {mean: 0.1, sd: 0.01}}}
  - {name: yield, prior: {normal: {mean: 0.5, sd: 0.05}}}
  - {name: force, prior: {normal: {mean: 0.6, sd: 0.1}}}
  - {name: pulse, prior: {normal: {mean: 1, sd: 0.2}}}
model:
  outputs:
    - {name: margin, value: "3*yield - abs(2*force/(c1 + c2)*sin(sqrt((c1 + c2)/mass)*pulse/2))"}
