# pictures: posterior pairs predictive
kind: calibrate
parameters:
  - {name: k, min: 0.01, max: 10, scale: log}
  - {name: start, type: integer, min: 1, max: 12}
  - {name: form, choices: [decay, growth]}
  - {name: idle, prior: {normal: {mean: 0, sd: 1}}}
  - {name: fixed, value: 2}
model:
  duration: 4
  states: [{name: x, initial: "start", rate: "form == 'decay' ? -k*x : k"}]
  define: {far: "x + 0*idle*fixed"}
observed: {csv: "t,x,far\n0,8.3,7\n1,4.6,\n2,3.1,\n2,2.8,\n3,1.6,\n4,1.3,"}
noise: {far: {student: {scale: 1}}}
budget: {runs: 6000}
samples: 500
