# A steel column that buckles under three loads.
kind: probability
where: margin < 0
budget: {runs: $N}
parameters:
  - {name: strength, prior: {lognormal: {mu: 6, sigma: 0.08}}}
  - {name: dead, prior: {normal: {mean: 5e5, sd: 5e4}}}
  - {name: live, prior: {gumbel: {location: 5.6e5, scale: 7e4}}}
  - {name: snow, prior: {gamma: {shape: 40, scale: 1.5e4}}}
  - {name: width, prior: {lognormal: {mu: 5.7, sigma: 0.01}}}
  - {name: flange, prior: {lognormal: {mu: 3, sigma: 0.1}}}
  - {name: height, prior: {triangular: {lower: 285, mode: 300, upper: 315}}}
  - {name: bow, prior: {normal: {mean: 30, sd: 10}}}
  - {name: modulus, prior: {weibull: {shape: 25, scale: 2.1e5}}}
model:
  define:
    load: dead + live + snow
    euler: pi^2*modulus*width*flange*height^2/(2*7500^2)
  outputs:
    - {name: margin, value: strength - load/(width*flange)*(0.5 + bow/height*euler/(euler - load))}
