# pictures: posterior
kind: calibrate
parameters: [{name: a, min: 0, max: 1}]
model: {outputs: [{name: l, value: "log(a - 0.5)"}]}
log_likelihood: l
samples: 200
